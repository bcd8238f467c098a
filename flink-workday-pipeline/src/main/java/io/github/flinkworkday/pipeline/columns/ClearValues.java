package io.github.flinkworkday.pipeline.columns;

import io.github.flinkworkday.incremental.destination.HiddenColumns;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.Coverage;
import io.github.flinkworkday.pipeline.state.StoredHashing;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * The values that a table holds in clear, although its file now excludes or hashes their fields.
 */
@Internal
public final class ClearValues {
    private final PipelineTable table;
    private final StoredState state;
    private final NamedColumns named;
    private final Predicate<String> isNeeded;
    private final Map<String, String> newAliases;
    private final List<String> hashedBefore;

    /** By their paths: those that go, and of those the ones that come again as hashes. */
    private final List<String> lostFields = new ArrayList<>();

    private final List<String> reloadedFields = new ArrayList<>();
    private final Map<String, LogicalType> hashedFields = new LinkedHashMap<>();

    private final List<String> droppedColumns = new ArrayList<>();
    private final Map<String, LogicalType> narrowedColumns = new HashMap<>();
    private final List<String> hashedColumns = new ArrayList<>();

    ClearValues(
            PipelineTable table,
            StoredState state,
            NamedColumns named,
            Predicate<String> isNeeded,
            Map<String, String> newAliases) {
        this.table = table;
        this.state = state;
        this.named = named;
        this.isNeeded = isNeeded;
        this.newAliases = newAliases;
        this.hashedBefore = new StoredHashing(state.table().properties()).paths();
        if (state.isLoadedByPipeline()) {
            state.table().loadedColumns().forEach(this::judgeColumn);
        }
    }

    /** False if the table surely has none. This asks Workday nothing. */
    public static boolean mayBeIn(PipelineTable table, StoredState state) {
        return !new ClearValues(
                        table, state, new NamedColumns(table, List.of()), path -> false, Map.of())
                .isEmpty();
    }

    public boolean isEmpty() {
        return lostFields.isEmpty() && hashedFields.isEmpty();
    }

    /** What hiding them does, as clauses. */
    public String describe() {
        List<String> clauses = new ArrayList<>();
        List<String> gone =
                lostFields.stream().filter(path -> !reloadedFields.contains(path)).toList();
        if (!gone.isEmpty()) {
            clauses.add("drops " + Wording.some(gone));
        }
        if (!hashedFields.isEmpty()) {
            clauses.add("hashes the stored values of " + Wording.some(hashedFields.keySet()));
        }
        if (!reloadedFields.isEmpty()) {
            clauses.add(
                    "empties %s, so that only rows which the report still has get hashes there"
                            .formatted(Wording.some(reloadedFields)));
        }
        return String.join(", and ", clauses);
    }

    public HiddenColumns hidden() {
        UnaryOperator<String> hash =
                hashedColumns.isEmpty()
                        ? UnaryOperator.identity()
                        : table.options().specification().hashing();
        return new HiddenColumns(droppedColumns, narrowedColumns, hashedColumns, hash);
    }

    /** The table's properties, once these values are hidden. Rejects may quote them. */
    public Map<String, String> edit(Map<String, String> properties) {
        List<String> paths = new ArrayList<>(hashedBefore);
        paths.removeIf(path -> NamedColumns.find(path, lostFields).isPresent());
        paths.addAll(table.options().hashedPaths());
        String fingerprint =
                paths.isEmpty() ? "" : table.options().specification().hashFingerprint().orElse("");
        return Coverage.withAnonymousRejects(
                new StoredHashing(properties).with(paths, fingerprint, hashedFields), List.of());
    }

    private void judgeColumn(String column, LogicalType type) {
        String field = state.properties().fields().getOrDefault(column, column);
        if (type.getChildren().isEmpty() && !isExcluded(field) && isNewlyHashed(field)) {
            hashedFields.put(field, type);
            hashedColumns.add(column);
            return;
        }
        Optional<LogicalType> left = leftOf(field, column, type);
        if (left.isEmpty()) {
            droppedColumns.add(column);
        } else if (!Types.paths(Map.of(column, left.get()))
                .equals(Types.paths(Map.of(column, type)))) {
            narrowedColumns.put(column, left.get());
        }
    }

    /**
     * The type without what must not stay in clear. A value within a list or a group can't be
     * hashed where it stands, so it goes too.
     *
     * @param stored the path as the table names it, {@code column/member}
     */
    private Optional<LogicalType> leftOf(String path, String stored, LogicalType type) {
        if (isExcluded(path) || isNewlyHashed(path)) {
            lostFields.add(path);
            if (!isExcluded(path)) {
                reloadedFields.add(path);
            }
            return Optional.empty();
        }
        Map<String, LogicalType> members = new LinkedHashMap<>();
        for (Map.Entry<String, LogicalType> member : Types.membersOf(type).entrySet()) {
            String inner = stored + "/" + member.getKey();
            String field = state.properties().fields().getOrDefault(inner, member.getKey());
            leftOf(path + "." + field, inner, member.getValue())
                    .ifPresent(kept -> members.put(member.getKey(), kept));
        }
        boolean lostAll = members.isEmpty() && !Types.membersOf(type).isEmpty();
        return lostAll ? Optional.empty() : Optional.of(Types.withMembers(type, members));
    }

    private boolean isExcluded(String storedPath) {
        String path = newAliases.getOrDefault(storedPath, storedPath);
        return !named.isChosen(path) && !isNeeded.test(path);
    }

    private boolean isNewlyHashed(String storedPath) {
        return named.isHashed(newAliases.getOrDefault(storedPath, storedPath))
                && !wasHashed(storedPath);
    }

    private boolean wasHashed(String path) {
        return !path.isEmpty()
                && (named.isHashedBy(hashedBefore, path) || wasHashed(Types.groupOf(path)));
    }
}
