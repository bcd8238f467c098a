/** What earlier runs left with a table, and whether today's file may go on from it. */
package io.github.flinkworkday.pipeline.state;
