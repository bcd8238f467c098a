package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.flink.FlinkTarget;
import io.github.flinkworkday.cli.sql.Savepoints;
import io.github.flinkworkday.incremental.destination.PrivateFiles;
import io.github.flinkworkday.pipeline.error.ExplainedException;

import org.apache.flink.core.fs.Path;

import picocli.CommandLine.Option;

import javax.annotation.Nullable;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Objects;

/** The options for the state of a streaming INSERT. */
final class SavepointOptions {
    @Option(
            names = "--savepoint-dir",
            paramLabel = "DIR",
            description =
                    "On Ctrl-C or SIGTERM, stop a streaming INSERT with a savepoint in this folder, and print its path.")
    @Nullable
    private String savepointFolder;

    @Option(
            names = "--from-savepoint",
            paramLabel = "PATH",
            description =
                    "Start the first streaming INSERT from this savepoint, in place of the state that was kept.")
    @Nullable
    private String savepoint;

    @Option(
            names = "--without-state",
            description =
                    "Give up the state that was kept for a streaming INSERT, and start over. Empty its sink first.")
    private boolean withoutState;

    @Option(
            names = "--state-dir",
            paramLabel = "DIR",
            description =
                    "Where streaming INSERTs keep their state. Default: .flink-workday-state beside the script.")
    @Nullable
    private String stateFolder;

    /**
     * Checks the paths now, where they are this machine's: a folder that fails at Ctrl-C costs the
     * job's state.
     */
    Savepoints resolve(Invocation invocation, FlinkTarget flink, java.nio.file.Path scriptFolder) {
        boolean embedded = flink.isEmbedded();
        Path folder = located(invocation, savepointFolder);
        Path start = located(invocation, savepoint);
        if (embedded && folder != null && isLocal(folder)) {
            if (!canMakeAndWrite(new File(folder.getPath()))) {
                throw ExplainedException.wrongInput(
                        "--savepoint-dir: "
                                + savepointFolder
                                + " is not a folder that you can write to.");
            }
        }
        if (embedded
                && start != null
                && isLocal(start)
                && !new File(start.getPath(), "_metadata").isFile()
                && !new File(start.getPath()).isFile()) {
            throw ExplainedException.wrongInput(
                    "--from-savepoint: "
                            + savepoint
                            + " is no savepoint. Give the path that was printed when the job was stopped.");
        }
        return new Savepoints(
                Objects.toString(folder, null),
                Objects.toString(start, null),
                stateFolder == null
                        ? scriptFolder.resolve(".flink-workday-state")
                        : invocation.workingDirectory().resolve(stateFolder),
                withoutState);
    }

    @Nullable
    private static Path located(Invocation invocation, @Nullable String text) {
        if (text == null) {
            return null;
        }
        return new Path(
                text.matches("[a-zA-Z][\\w+.-]+:/.*")
                        ? text
                        : "file:" + invocation.workingDirectory().resolve(text));
    }

    /** A savepoint holds rows, so a new folder gives others nothing. */
    private static boolean canMakeAndWrite(File folder) {
        try {
            return Files.isWritable(PrivateFiles.createFolder(folder.toPath()));
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean isLocal(Path path) {
        return "file".equals(path.toUri().getScheme());
    }
}
