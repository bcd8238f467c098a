package io.github.flinkworkday.pipeline.absent;

import io.github.flinkworkday.incremental.destination.Archive;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.annotation.Internal;

import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Chooses the table that takes another's removed rows. */
@Internal
public record Archives(PipelineTable table, String runId) {
    private static final String SUFFIX = "_removed";

    /** Of a name that is too long or taken, so much is kept. */
    private static final int SHORT_NAME = 10;

    /** A history, and a table with soft deletes, keep such rows themselves. */
    public boolean areNeeded() {
        return !table.report().table().history() && !table.options().softDeletes();
    }

    /** The remembered name or else the usual one, unless another table has it. */
    public String freeName(String remembered) {
        String name = table.tableName().name();
        String digest = UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString().substring(0, 8);
        String shortened =
                name.substring(
                        0,
                        name.offsetByCodePoints(
                                0, Math.min(SHORT_NAME, name.codePointCount(0, name.length()))));
        return Stream.of(remembered, name + SUFFIX)
                .filter(this::isFree)
                .findFirst()
                .orElse(shortened + "_" + digest + SUFFIX);
    }

    /**
     * @param withheld the columns whose stored values must not be kept
     */
    public Archive named(String name, Set<String> withheld) {
        return new Archive(
                table.tableName().sibling(name),
                runId,
                table.options().sweeps().keepRemoved(),
                withheld);
    }

    private boolean isFree(String name) {
        // PostgreSQL's limit is the strictest, and a name should not depend on the destination.
        if (name.isEmpty() || name.getBytes(UTF_8).length > 63) {
            return false;
        }
        TableState other = table.destination().state(table.tableName().sibling(name));
        return !other.is(TableState.Trait.EXISTS)
                || table.tableName().name().equalsIgnoreCase(other.properties().get(Archive.OWNER));
    }
}
