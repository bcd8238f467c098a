package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.destination.Upkeep;
import io.github.flinkworkday.lakehouse.format.Retention;
import io.github.flinkworkday.lakehouse.format.Storage;

import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;

import javax.annotation.Nullable;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Joins a table's small files, expires its old versions, and deletes what no version needs. */
final class Maintenance {
    /** What marks a folder within the table's as that of another table. */
    private static final Pattern INNER_TABLE =
            Pattern.compile("(.+/)(_delta_log/[^/]+|metadata/[^/]+\\.metadata\\.json)");

    private Maintenance() {}

    /**
     * @param kept null for the table's own retention
     */
    static Upkeep run(LakeTable lake, @Nullable Duration kept) throws IOException {
        int dataFiles = lake.version.files().size();
        lake.join(file -> true);
        // A version reads its files from a log that the expiry may cut.
        int dataFilesAfter = lake.version.files().size();
        Storage storage = lake.version.storage();
        List<FileInfo> found = list(storage);

        Retention retention = new Retention(kept, Instant.now());
        BiPredicate<String, Instant> isNeedless = lake.version.expire(retention);
        delete(
                storage,
                found,
                (path, written) ->
                        isOfARun(storage, path)
                                ? retention.isAbandoned(written)
                                : isNeedless.test(path, written));
        Set<String> left =
                list(storage).stream().map(FileInfo::location).collect(Collectors.toSet());
        return new Upkeep(
                dataFiles,
                dataFilesAfter,
                (int) found.stream().filter(file -> !left.contains(file.location())).count());
    }

    /**
     * Deletes the needless ones among the files of a table's folder, but none of a table within it.
     */
    static void delete(
            Storage storage, List<FileInfo> found, BiPredicate<String, Instant> isNeedless) {
        List<String> innerTables =
                found.stream()
                        .map(file -> INNER_TABLE.matcher(pathWithin(storage, file.location())))
                        .filter(Matcher::matches)
                        .map(marker -> marker.group(1))
                        .distinct()
                        .toList();
        for (FileInfo file : found) {
            String path = pathWithin(storage, file.location());
            if (isNeedless.test(path, Instant.ofEpochMilli(file.createdAtMillis()))
                    && innerTables.stream().noneMatch(path::startsWith)) {
                storage.io().deleteFile(file.location());
            }
        }
    }

    static boolean isStaged(Storage storage, String path) {
        return path.startsWith(pathWithin(storage, storage.stagingFolder()));
    }

    private static boolean isOfARun(Storage storage, String path) {
        return isStaged(storage, path)
                || path.startsWith(pathWithin(storage, storage.claimsFolder()));
    }

    static List<FileInfo> list(Storage storage) {
        List<FileInfo> files = new ArrayList<>();
        if (storage.io() instanceof SupportsPrefixOperations listing) {
            listing.listPrefix(storage.location() + "/").forEach(files::add);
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
