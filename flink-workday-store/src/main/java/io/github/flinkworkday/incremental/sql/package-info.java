/**
 * Names, values and columns as SQL text, and what the errors of a driver mean. Nothing here
 * connects.
 */
package io.github.flinkworkday.incremental.sql;
