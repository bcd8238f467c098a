/** The only way into a warehouse's table: one transaction merges staged rows and logs the mark. */
package io.github.flinkworkday.incremental.commit;
