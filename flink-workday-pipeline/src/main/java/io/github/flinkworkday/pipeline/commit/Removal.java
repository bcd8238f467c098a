package io.github.flinkworkday.pipeline.commit;

import io.github.flinkworkday.incremental.destination.Archive;
import io.github.flinkworkday.incremental.destination.Scope;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

/**
 * What one commit does about the stored rows that its reads lack.
 *
 * @param missing the rows that go if they are not staged; null if none do
 * @param spared those of them that stay all the same
 * @param seen the rows whose version gives way to the staged one, whatever their sequence
 */
@Internal
public record Removal(
        @Nullable Scope missing,
        @Nullable Scope spared,
        @Nullable Scope seen,
        @Nullable Archive archive) {

    /** The same commit, for its upserts alone. */
    public Removal withheld() {
        return new Removal(null, null, seen, archive);
    }
}
