/** The history of runs, which each schema keeps in its table {@code _workday_runs}. */
package io.github.flinkworkday.pipeline.history;
