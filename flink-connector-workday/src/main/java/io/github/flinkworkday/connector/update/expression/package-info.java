/** The expressions in options and prompts, and the dates and instants that they give. */
package io.github.flinkworkday.connector.update.expression;
