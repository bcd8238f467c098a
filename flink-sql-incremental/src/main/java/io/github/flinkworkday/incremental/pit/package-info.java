/** The run of a PIT table, whose rows the warehouse builds from versions. */
package io.github.flinkworkday.incremental.pit;
