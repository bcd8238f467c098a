/** Which fields of a report are loaded, and as which types. */
package io.github.flinkworkday.pipeline.columns;
