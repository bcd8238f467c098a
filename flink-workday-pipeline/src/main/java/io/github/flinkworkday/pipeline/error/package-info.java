/** Failures in the user's words, and the exit status that each calls for. */
package io.github.flinkworkday.pipeline.error;
