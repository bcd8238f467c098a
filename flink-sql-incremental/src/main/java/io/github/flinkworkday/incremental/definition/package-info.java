/** A table's load options, read and checked against each other. */
package io.github.flinkworkday.incremental.definition;
