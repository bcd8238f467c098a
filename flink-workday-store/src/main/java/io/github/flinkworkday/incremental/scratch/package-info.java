/** The tables in which rows wait for a commit. */
package io.github.flinkworkday.incremental.scratch;
