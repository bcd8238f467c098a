/** Updates tables. */
package io.github.flinkworkday.pipeline.run;
