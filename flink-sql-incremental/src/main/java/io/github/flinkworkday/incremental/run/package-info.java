/** One run of a load: it stages the rows that wait, and says how they land. */
package io.github.flinkworkday.incremental.run;
