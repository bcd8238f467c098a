/** What an update is to read. */
package io.github.flinkworkday.pipeline.plan;
