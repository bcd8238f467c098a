package io.github.flinkworkday.lakehouse.iceberg;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.lakehouse.format.Retention;
import io.github.flinkworkday.lakehouse.format.Storage;

import org.apache.iceberg.ContentFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.PropertyUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Ends the old snapshots of an Iceberg table, as far as the table's properties allow. */
record IcebergExpiry(TableName name, Table table) {
    private static final Logger LOG = LoggerFactory.getLogger(IcebergExpiry.class);

    /** Each metadata file lists all snapshots, and Google's catalog takes none above 1 MB. */
    private static final long MOST_BYTES_OF_SNAPSHOTS = 700_000;

    private static final long BYTES_AFTER_TRIMMING = 600_000;

    private static final Pattern TABLE_FILE =
            Pattern.compile(
                    "data/.+\\.(parquet|orc|avro|puffin|tmp)|metadata/[^/]+\\.(avro|metadata\\.json|tmp)");

    /** The result tells the files that no snapshot has, of which the library deletes only some. */
    BiPredicate<String, Instant> expire(Retention retention) throws IOException {
        if (!ownsItsFiles()) {
            LOG.warn(
                    "{} has the property gc.enabled=false, so its old versions and their files stay.",
                    name);
            return (path, written) -> false;
        }
        Instant start = retention.start(tablesRetention());
        Set<String> committed = neededFiles();
        expireOlderThan(oldestCurrentSince(start));
        table.refresh();
        Set<String> needed = neededFiles();
        if (sharesFolder(needed)) {
            LOG.warn(
                    "The folder of {} also holds another table, such as one that was renamed or dropped, so the files that failed runs left there stay.",
                    name);
            return (path, written) -> false;
        }
        return (path, written) ->
                TABLE_FILE.matcher(path).matches()
                        && !needed.contains(Storage.nameOf(path))
                        && (committed.contains(Storage.nameOf(path))
                                || (written.isBefore(start) && retention.isAbandoned(written)));
    }

    /**
     * Keeps the metadata small between two maintenances, unless the table asks for more history.
     */
    void trim() {
        if (!ownsItsFiles() || oldestWithin(MOST_BYTES_OF_SNAPSHOTS).isEmpty()) {
            return;
        }
        expireOlderThan(
                table.properties().containsKey(TableProperties.MAX_SNAPSHOT_AGE_MS)
                        ? oldestCurrentSince(Retention.ofTheTable().start(tablesRetention()))
                        : oldestWithin(BYTES_AFTER_TRIMMING).orElseThrow());
    }

    /** Earlier metadata files go too, since they hold earlier bookmarks. */
    Predicate<String> forgetPast(Consumer<String> left) throws IOException {
        if (!ownsItsFiles()) {
            left.accept(
                    "The old versions of %s, whose property gc.enabled is false.".formatted(name));
            return path -> false;
        }
        if (newestFirst().size() > 1) {
            table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
            table.refresh();
        }
        if (newestFirst().size() > 1) {
            left.accept(
                    "The old versions of %s that a tag, a branch or a setting of its main branch keeps."
                            .formatted(name));
        }
        Set<String> needed = neededFiles();
        boolean sharesFolder = sharesFolder(needed);
        for (TableMetadata.MetadataLogEntry earlier :
                ((HasTableOperations) table).operations().current().previousFiles()) {
            table.io().deleteFile(earlier.file());
        }
        if (sharesFolder) {
            left.accept(
                    "The files of another table, such as a renamed one, in the folder of %s, and those that failed runs left there."
                            .formatted(name));
            return path -> false;
        }
        return path -> TABLE_FILE.matcher(path).matches() && !needed.contains(Storage.nameOf(path));
    }

    private boolean ownsItsFiles() {
        return PropertyUtil.propertyAsBoolean(
                table.properties(), TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
    }

    private Duration tablesRetention() {
        return Duration.ofMillis(
                PropertyUtil.propertyAsLong(
                        table.properties(),
                        TableProperties.MAX_SNAPSHOT_AGE_MS,
                        Retention.USUAL.toMillis()));
    }

    /** Tags, branches and the table's least number of snapshots are honoured by the library. */
    private void expireOlderThan(long millis) {
        if (newestFirst().stream().anyMatch(snapshot -> snapshot.timestampMillis() < millis)) {
            table.expireSnapshots().expireOlderThan(millis).commit();
        }
    }

    /**
     * When the oldest snapshot was made that has been current since a time. The library goes by age
     * alone, but an old snapshot may have been replaced or rolled back to a moment ago.
     */
    private long oldestCurrentSince(Instant start) {
        long oldest = start.toEpochMilli();
        List<HistoryEntry> history = table.history();
        for (int i = history.size() - 1; i >= 0; i--) {
            Snapshot snapshot = table.snapshot(history.get(i).snapshotId());
            if (snapshot != null) {
                oldest = Math.min(oldest, snapshot.timestampMillis());
            }
            if (history.get(i).timestampMillis() <= start.toEpochMilli()) {
                break;
            }
        }
        return oldest;
    }

    /** When the snapshot was made with which the newest ones fill these bytes, if they do. */
    private OptionalLong oldestWithin(long bytes) {
        long left = bytes;
        for (Snapshot snapshot : newestFirst()) {
            left -= SnapshotParser.toJson(snapshot, false).length();
            if (left < 0) {
                return OptionalLong.of(snapshot.timestampMillis());
            }
        }
        return OptionalLong.empty();
    }

    private List<Snapshot> newestFirst() {
        List<Snapshot> snapshots = new ArrayList<>();
        table.snapshots().forEach(snapshots::add);
        snapshots.sort(Comparator.comparingLong(Snapshot::timestampMillis).reversed());
        return snapshots;
    }

    private Set<String> neededFiles() throws IOException {
        Set<String> needed = new HashSet<>(ReachableFileUtil.metadataFileLocations(table, false));
        needed.addAll(ReachableFileUtil.statisticsFilesLocations(table));
        for (Snapshot snapshot : table.snapshots()) {
            needed.add(snapshot.manifestListLocation());
            for (ManifestFile manifest : snapshot.allManifests(table.io())) {
                if (needed.add(manifest.path())) {
                    try (CloseableIterable<? extends ContentFile<?>> entries = filesIn(manifest)) {
                        entries.forEach(file -> needed.add(file.location()));
                    }
                }
            }
        }
        return needed.stream().map(Storage::nameOf).collect(Collectors.toSet());
    }

    private CloseableIterable<? extends ContentFile<?>> filesIn(ManifestFile manifest) {
        List<String> path = List.of("file_path");
        return manifest.content() == ManifestContent.DATA
                ? ManifestFiles.read(manifest, table.io(), table.specs()).select(path)
                : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())
                        .select(path);
    }

    /** A renamed table keeps its folder, and a new one of its old name is given the same. */
    private boolean sharesFolder(Set<String> ownFiles) {
        if (table.io() instanceof SupportsPrefixOperations io) {
            String folder = table.location().replaceAll("/+$", "") + "/metadata/";
            for (FileInfo file : io.listPrefix(folder)) {
                String location = file.location();
                if (location.endsWith(".metadata.json")
                        && !ownFiles.contains(Storage.nameOf(location))
                        && isOfAnotherTable(location)) {
                    return true;
                }
            }
        }
        return false;
    }

    private boolean isOfAnotherTable(String metadataFile) {
        try {
            TableMetadata found = TableMetadataParser.read(table.io(), metadataFile);
            // Metadata without a snapshot is of a run that lost the race to create this table.
            return !found.snapshots().isEmpty() && !table.uuid().toString().equals(found.uuid());
        } catch (NotFoundException e) {
            LOG.debug("A commit has just deleted {}.", metadataFile);
            return false;
        }
    }
}
