package io.github.flinkworkday.lakehouse.delta;

import io.github.flinkworkday.lakehouse.format.Retention;
import io.github.flinkworkday.lakehouse.format.Storage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import io.delta.kernel.internal.TableConfig;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.utils.FileStatus;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

import static java.util.Objects.requireNonNull;

/**
 * Ends the old versions of a Delta table, as far as the table's properties allow. The log holds
 * values too, as the bounds of files, so it goes with the files unless the table asks to keep it
 * longer.
 */
final class DeltaExpiry {
    private static final String COMMIT = "json";
    private static final String CHECKPOINT = "checkpoint.parquet";
    private static final Pattern LOG_FILE =
            Pattern.compile("(\\d{20})\\.(json|crc|checkpoint\\.parquet)");

    /** Folders whose names start with an underscore or a dot hold no rows. */
    private static final Pattern TABLE_FILE =
            Pattern.compile(
                    "([^/_.][^/]*/)*([^/]+\\.parquet|deletion_vector_[^/]+\\.bin)|(_delta_log/)?\\.[^/]+\\.tmp");

    /** Also what only other engines write, such as checkpoints in parts and compacted commits. */
    private static final Pattern ANY_LOG_FILE = Pattern.compile("_delta_log/\\d{20}\\.[^/]+");

    private static final ObjectReader ACTIONS = new ObjectMapper().readerFor(JsonNode.class);

    private record LogFile(String location, long version, String kind, Instant written) {}

    private final DeltaVersion table;
    private final Storage storage;
    private final Retention retention;
    private final Map<String, String> properties;
    private final List<LogFile> log = new ArrayList<>();

    DeltaExpiry(DeltaVersion table, Retention retention) throws IOException {
        this.table = table;
        this.storage = table.storage();
        this.retention = retention;
        this.properties = table.properties;
        for (FileStatus file :
                table.store.filesFrom(storage.location() + "/_delta_log", "0".repeat(20))) {
            Matcher name = LOG_FILE.matcher(Storage.nameOf(file.getPath()));
            if (name.matches()) {
                log.add(
                        new LogFile(
                                file.getPath(),
                                Long.parseLong(name.group(1)),
                                name.group(2),
                                Instant.ofEpochMilli(file.getModificationTime())));
            }
        }
    }

    /** Cuts the log. The result tells the other files that no kept version has. */
    BiPredicate<String, Instant> expire() throws IOException {
        Instant start = retention.start(retentionOfFiles());
        long firstReadable =
                versions(COMMIT).anyMatch(version -> version == 0)
                        ? 0
                        : versions(CHECKPOINT).min().orElse(Long.MAX_VALUE);
        if (firstReadable == Long.MAX_VALUE) {
            return (path, written) -> false;
        }
        long oldestKept = Math.max(firstReadable, currentAt(start));
        Set<String> needed = new HashSet<>();
        for (AddFile file : table.filesAt(oldestKept)) {
            needed.addAll(namesOf(file.getPath(), file.getDeletionVector()));
        }
        Set<String> removed = new HashSet<>();
        for (LogFile commit : log) {
            // A later version may add a file of any age, as RESTORE does.
            if (commit.kind.equals(COMMIT) && commit.version > oldestKept) {
                needed.addAll(namedIn(commit, "add"));
            } else if (commit.kind.equals(COMMIT) && !retention.isAbandoned(commit.written)) {
                removed.addAll(namedIn(commit, "remove"));
            }
        }
        if (TableConfig.EXPIRED_LOG_CLEANUP_ENABLED.fromMetadata(properties)) {
            boolean keepsLogLonger = properties.containsKey(TableConfig.LOG_RETENTION.getKey());
            long first = keepsLogLonger ? Math.min(oldestKept, oldestKeptInLog()) : oldestKept;
            if (first > firstReadable) {
                beginLogAt(first);
            }
        }
        return (path, written) ->
                TABLE_FILE.matcher(path).matches()
                        && !needed.contains(Storage.nameOf(path))
                        && (removed.contains(Storage.nameOf(path))
                                || (written.isBefore(start) && retention.isAbandoned(written)));
    }

    /**
     * Leaves only the newest version in the log. The result tells the other files that it lacks.
     */
    Predicate<String> forgetPast() throws IOException {
        long newest = requireNonNull(table.snapshot).getVersion();
        Set<String> needed = new HashSet<>();
        for (AddFile file : table.filesAt(newest)) {
            needed.addAll(namesOf(file.getPath(), file.getDeletionVector()));
        }
        beginLogAt(newest);
        return path ->
                ANY_LOG_FILE.matcher(path).matches()
                        ? versionOf(path) < newest
                        : TABLE_FILE.matcher(path).matches()
                                && !needed.contains(Storage.nameOf(path));
    }

    private static long versionOf(String path) {
        return Long.parseLong(Storage.nameOf(path).split("\\.", 2)[0]);
    }

    /** Cuts the log at a checkpoint that it has. */
    void cutLog() {
        if (TableConfig.EXPIRED_LOG_CLEANUP_ENABLED.fromMetadata(properties)) {
            long oldestKept = oldestKeptInLog();
            cutBefore(
                    versions(CHECKPOINT).filter(version -> version <= oldestKept).max().orElse(0));
        }
    }

    private void beginLogAt(long version) throws IOException {
        boolean isNewest = versions(CHECKPOINT).noneMatch(other -> other > version);
        DeltaCheckpoint checkpoint = new DeltaCheckpoint(table, table.snapshotAt(version));
        checkpoint.write();
        if (isNewest) {
            checkpoint.announce();
        }
        cutBefore(version);
    }

    /** Oldest first, so that a log that is cut halfway has no holes. */
    private void cutBefore(long checkpoint) {
        log.stream()
                .filter(file -> file.version < checkpoint)
                .forEach(file -> storage.io().deleteFile(file.location));
    }

    private long oldestKeptInLog() {
        long millis =
                Math.max(
                        TableConfig.LOG_RETENTION.fromMetadata(properties),
                        retentionOfFiles().toMillis());
        return currentAt(retention.start(Duration.ofMillis(millis)));
    }

    /** Whoever asks to keep the log for long wants to read those versions too. */
    private Duration retentionOfFiles() {
        long millis = TableConfig.TOMBSTONE_RETENTION.fromMetadata(properties);
        if (properties.containsKey(TableConfig.LOG_RETENTION.getKey())
                && !properties.containsKey(TableConfig.TOMBSTONE_RETENTION.getKey())) {
            millis = Math.max(millis, TableConfig.LOG_RETENTION.fromMetadata(properties));
        }
        return Duration.ofMillis(millis);
    }

    private long currentAt(Instant time) {
        return log.stream()
                .filter(file -> file.kind.equals(COMMIT))
                .takeWhile(file -> !file.written.isAfter(time))
                .mapToLong(LogFile::version)
                .max()
                .orElse(0);
    }

    private LongStream versions(String kind) {
        return log.stream().filter(file -> file.kind.equals(kind)).mapToLong(LogFile::version);
    }

    /** The data files and deletion vectors in a commit's actions of one kind. */
    private List<String> namedIn(LogFile commit, String action) throws IOException {
        List<String> names = new ArrayList<>();
        try (InputStream in = storage.io().newInputFile(commit.location).newStream();
                MappingIterator<JsonNode> lines = ACTIONS.readValues(in)) {
            for (JsonNode line : lines.readAll()) {
                JsonNode file = line.path(action);
                if (file.isObject()) {
                    names.addAll(namesOf(file.path("path").asText(), vectorOf(file)));
                }
            }
        }
        return names;
    }

    private static Optional<DeletionVectorDescriptor> vectorOf(JsonNode file) {
        JsonNode vector = file.path("deletionVector");
        if (!vector.isObject()) {
            return Optional.empty();
        }
        return Optional.of(
                new DeletionVectorDescriptor(
                        vector.path("storageType").asText(),
                        vector.path("pathOrInlineDv").asText(),
                        Optional.empty(),
                        vector.path("sizeInBytes").asInt(),
                        vector.path("cardinality").asLong()));
    }

    private List<String> namesOf(String path, Optional<DeletionVectorDescriptor> vector) {
        List<String> names = new ArrayList<>();
        names.add(Storage.nameOf(URI.create(path).getPath()));
        vector.filter(DeletionVectorDescriptor::isOnDisk)
                .map(onDisk -> Storage.nameOf(onDisk.getAbsolutePath(storage.location())))
                .ifPresent(names::add);
        return names;
    }
}
