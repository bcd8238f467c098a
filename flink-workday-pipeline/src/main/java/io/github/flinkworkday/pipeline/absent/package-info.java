/**
 * The one rule for stored rows that a read lacks: look for them, ask about purges, and keep what is
 * removed.
 */
package io.github.flinkworkday.pipeline.absent;
