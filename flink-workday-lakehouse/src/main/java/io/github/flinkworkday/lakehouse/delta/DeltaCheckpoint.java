package io.github.flinkworkday.lakehouse.delta;

import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.checkpoints.CheckpointMetaData;
import io.delta.kernel.internal.checkpoints.Checkpointer;
import io.delta.kernel.internal.replay.CreateCheckpointIterator;
import io.delta.kernel.internal.util.FileNames;

import java.io.IOException;
import java.util.Optional;
import java.util.UUID;

/** A checkpoint without the entries of removed files, which may hold values as their bounds. */
final class DeltaCheckpoint {
    private final DeltaVersion table;
    private final SnapshotImpl snapshot;
    private long addedFiles;

    DeltaCheckpoint(DeltaVersion table, SnapshotImpl snapshot) {
        this.table = table;
        this.snapshot = snapshot;
    }

    /** Takes the place of a checkpoint that the version has, in one step. */
    void write() throws IOException {
        String draft = snapshot.getLogPath() + "/." + UUID.randomUUID() + ".tmp";
        long keepsNoRemoval = Long.MAX_VALUE;
        try (CreateCheckpointIterator actions =
                new CreateCheckpointIterator(
                        table.engine, snapshot.getLogSegment(), keepsNoRemoval)) {
            table.engine.getParquetHandler().writeParquetFileAtomically(draft, actions);
            addedFiles = actions.getNumberOfAddActions();
        }
        KernelFiles files = new KernelFiles(table.store);
        String name =
                FileNames.checkpointFileSingular(snapshot.getLogPath(), snapshot.getVersion())
                        .toString();
        files.copyFileAtomically(draft, name, /* overwrite= */ true);
        files.delete(draft);
    }

    /** Tells readers to start here. */
    void announce() throws IOException {
        new Checkpointer(snapshot.getLogPath())
                .writeLastCheckpointFile(
                        table.engine,
                        new CheckpointMetaData(
                                snapshot.getVersion(), addedFiles, Optional.empty()));
    }
}
