/**
 * What earlier runs left with a table and in the ledgers of its schema, and whether today's file
 * may go on from it.
 */
package io.github.flinkworkday.pipeline.state;
