package io.github.flinkworkday.cli.sql;

import io.github.flinkworkday.incremental.destination.PrivateFiles;
import io.github.flinkworkday.pipeline.error.ExplainedException;

import org.apache.flink.util.FileUtils;

import javax.annotation.Nullable;

import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;

/**
 * The private folder of one endless job: its checkpoints, and a note of what it computes, where it
 * writes, and where its latest state is. One command at a time holds it.
 */
final class KeptState implements AutoCloseable {
    private static final String NOTE = "job.properties";
    private static final String FORMAT = "1";

    private final Path folder;
    private final FileChannel lock;
    private final Properties note;

    private KeptState(Path folder, FileChannel lock) throws IOException {
        this.folder = folder;
        this.lock = lock;
        this.note = noteIn(folder);
    }

    /** That of the job which wrote to any of these sinks, or else a new one. */
    static KeptState of(InsertPlan plan, Path home) throws IOException {
        PrivateFiles.createFolder(home);
        Path folder = home.resolve(Collections.min(plan.sinks()).substring(0, 16));
        for (Path other : foldersIn(home)) {
            List<String> sinks = List.of(noteIn(other).getProperty("sinks", "").split(","));
            if (!Collections.disjoint(sinks, plan.sinks())) {
                folder = other;
                if (plan.query().equals(noteIn(other).getProperty("query"))) {
                    break;
                }
            }
        }
        FileChannel lock =
                FileChannel.open(
                        PrivateFiles.createFolder(folder).resolve("lock"),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.WRITE);
        try {
            requireFree(lock);
            return new KeptState(folder, lock);
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    boolean hasRun() {
        return !note.isEmpty();
    }

    Optional<String> lastJob() {
        return Optional.ofNullable(note.getProperty("job"));
    }

    boolean isOf(InsertPlan plan) {
        return plan.query().equals(note.getProperty("query"));
    }

    /** The URI of the newest snapshot that is known of. */
    Optional<String> latest() {
        return Optional.ofNullable(note.getProperty("checkpoints"))
                .flatMap(StoredSnapshot::latestIn)
                .or(() -> Optional.ofNullable(note.getProperty("before")));
    }

    /**
     * Whether the job may have written more than {@link #latest} knows of, since its later state
     * can't be seen.
     */
    boolean isBehind() {
        return Boolean.parseBoolean(note.getProperty("unseen"))
                && Optional.ofNullable(note.getProperty("checkpoints"))
                        .flatMap(StoredSnapshot::latestIn)
                        .isEmpty();
    }

    Path checkpoints() {
        return folder.resolve("checkpoints");
    }

    /**
     * Notes a job that has been submitted, and deletes the checkpoints that nothing leads to any
     * more.
     *
     * @param checkpoints the job's own folder of them, if it is known
     * @param before the snapshot to go on from until that folder has one
     */
    void started(
            InsertPlan plan,
            String job,
            @Nullable String checkpoints,
            @Nullable String before,
            Visibility visibility)
            throws IOException {
        note.clear();
        note.setProperty("format", FORMAT);
        note.setProperty("sinks", String.join(",", plan.sinks()));
        note.setProperty("query", plan.query());
        note.setProperty("job", job);
        note.setProperty("unseen", Boolean.toString(visibility == Visibility.UNCERTAIN));
        Optional.ofNullable(checkpoints).ifPresent(uri -> note.setProperty("checkpoints", uri));
        Optional.ofNullable(before).ifPresent(uri -> note.setProperty("before", uri));
        save();
    }

    /** Whether all checkpoints of a job will be found here. */
    enum Visibility {
        CERTAIN,
        UNCERTAIN
    }

    /** Deletes the checkpoints of all jobs whose id is in none of these URIs. */
    void keepOnly(List<String> needed) throws IOException {
        for (Path job : foldersIn(checkpoints())) {
            if (needed.stream().noneMatch(uri -> uri.contains(job.getFileName().toString()))) {
                FileUtils.deleteDirectory(job.toFile());
            }
        }
    }

    /**
     * A stop with a savepoint deletes the job's checkpoints, before the savepoint's path is known.
     */
    void stopping() throws IOException {
        note.setProperty("unseen", "true");
        save();
    }

    void stoppedAt(String savepoint) throws IOException {
        note.remove("checkpoints");
        note.remove("unseen");
        note.setProperty("before", savepoint);
        save();
        keepOnly(List.of());
    }

    /** For a job that has come to its end, and has nothing to go on with. */
    void finished() throws IOException {
        Files.deleteIfExists(folder.resolve(NOTE));
        keepOnly(List.of());
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    private void save() throws IOException {
        Path next = folder.resolve(NOTE + ".new");
        try (Writer out =
                Files.newBufferedWriter(
                        next,
                        StandardOpenOption.CREATE,
                        StandardOpenOption.TRUNCATE_EXISTING,
                        StandardOpenOption.SYNC)) {
            note.store(out, null);
        }
        Files.move(next, folder.resolve(NOTE), StandardCopyOption.ATOMIC_MOVE);
    }

    private static void requireFree(FileChannel lock) throws IOException {
        boolean isFree;
        try {
            isFree = lock.tryLock() != null;
        } catch (OverlappingFileLockException e) {
            isFree = false;
        }
        if (!isFree) {
            throw ExplainedException.wrongInput(
                    "Another command is running a streaming INSERT into this sink. Stop it first. If two jobs are meant, SET a 'pipeline.name' for this one.");
        }
    }

    private static Properties noteIn(Path folder) throws IOException {
        Properties note = new Properties();
        Path file = folder.resolve(NOTE);
        if (Files.exists(file)) {
            try (Reader in = Files.newBufferedReader(file)) {
                note.load(in);
            }
            if (!FORMAT.equals(note.getProperty("format"))) {
                throw ExplainedException.wrongInput(
                        file
                                + " is damaged, or was written by a later release. Use that release, or delete its folder to give the job's state up.");
            }
        }
        return note;
    }

    private static List<Path> foldersIn(Path parent) throws IOException {
        if (!Files.isDirectory(parent)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(parent)) {
            return entries.filter(Files::isDirectory).sorted().toList();
        }
    }
}
