package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.destination.Upkeep;
import io.github.flinkworkday.lakehouse.format.Storage;

import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Joins a table's small files, expires its old versions, and deletes what no version needs. */
final class Maintenance {
    /** Staged rows and claims may be those of a run that is alive. */
    private static final Duration LONGEST_RUN = Duration.ofDays(2);

    private Maintenance() {}

    static Upkeep run(LakeTable lake, Duration kept) throws Exception {
        int dataFiles = lake.version.files().size();
        // Listed before the commit. A run that has uploaded one of these must lose to it, and then
        // writes new files.
        List<FileInfo> found = list(lake.version.storage());
        lake.commit(
                new Rewrite.Rules(lake.notes.order(), Map.of(), true),
                () -> {
                    lake.requireOwnNotes();
                    return new StoredRows(lake, true);
                });
        // The clock that counts is the real one, by which the store dates its files.
        Instant now = Instant.now();
        Storage storage = lake.version.storage();
        Predicate<String> isNeedless = lake.version.expire(now.minus(kept));
        for (FileInfo file : found) {
            Instant written = Instant.ofEpochMilli(file.createdAtMillis());
            String path = pathWithin(storage, file.location());
            boolean isOfARun =
                    Stream.of(storage.stagingFolder(), storage.claimsFolder())
                            .anyMatch(folder -> path.startsWith(pathWithin(storage, folder)));
            if (isOfARun
                    ? written.isBefore(now.minus(LONGEST_RUN))
                    : !written.isAfter(now.minus(kept)) && isNeedless.test(path)) {
                storage.io().deleteFile(file.location());
            }
        }
        Set<String> left =
                list(storage).stream().map(FileInfo::location).collect(Collectors.toSet());
        return new Upkeep(
                dataFiles,
                lake.version.files().size(),
                (int) found.stream().filter(file -> !left.contains(file.location())).count());
    }

    private static List<FileInfo> list(Storage storage) {
        List<FileInfo> files = new ArrayList<>();
        if (storage.io() instanceof SupportsPrefixOperations listing) {
            listing.listPrefix(storage.location() + "/").forEach(files::add);
            // Oldest first, so that a log that is cut halfway has no holes.
            files.sort(Comparator.comparing(FileInfo::location));
        }
        return files;
    }

    /** A listing may spell the scheme in its own way. */
    private static String pathWithin(Storage storage, String location) {
        UnaryOperator<String> plain = text -> text.replaceFirst("^(\\w+:)?/+", "");
        String folder = plain.apply(storage.location()) + "/";
        return plain.apply(location).startsWith(folder)
                ? plain.apply(location).substring(folder.length())
                : "";
    }
}
