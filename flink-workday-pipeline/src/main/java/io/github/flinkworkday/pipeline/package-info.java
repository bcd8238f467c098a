/** What a pipeline takes from the program that runs it, and what it tells that program. */
package io.github.flinkworkday.pipeline;
