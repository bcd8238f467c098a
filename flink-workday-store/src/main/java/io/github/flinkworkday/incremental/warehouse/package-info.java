/** A session with a warehouse of any engine, and its tables with their records. */
package io.github.flinkworkday.incremental.warehouse;
