/** Defines, runs and verifies loads, and says what came of them. */
package io.github.flinkworkday.incremental.load;
