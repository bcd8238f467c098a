/** The staged columns, the merge and the bookmark of each commit, in the destination's terms. */
package io.github.flinkworkday.pipeline.commit;
