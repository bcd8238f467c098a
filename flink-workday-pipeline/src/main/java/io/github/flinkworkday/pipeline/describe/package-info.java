/** Works out a table or a pipeline file from a report's URL. */
package io.github.flinkworkday.pipeline.describe;
