package io.github.flinkworkday.cli.sql;

import io.github.flinkworkday.pipeline.error.ExplainedException;

import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;
import org.apache.flink.streaming.api.graph.StreamNode;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A checkpoint or savepoint, as far as its metadata tells.
 *
 * @param number counts on from one job to the job that is restored from it
 */
record StoredSnapshot(String uri, long number, Set<OperatorID> operators) {
    private static final Logger LOG = LoggerFactory.getLogger(StoredSnapshot.class);
    private static final String METADATA = "_metadata";

    /** Empty if it is gone, unfinished, or where only a cluster can read it. */
    static Optional<StoredSnapshot> at(String uri) {
        Path given = new Path(uri);
        Path file = given.getName().equals(METADATA) ? given : new Path(given, METADATA);
        try (DataInputStream in =
                new DataInputStream(new BufferedInputStream(file.getFileSystem().open(file)))) {
            CheckpointMetadata metadata =
                    Checkpoints.loadCheckpointMetadata(
                            in, StoredSnapshot.class.getClassLoader(), uri);
            Set<OperatorID> operators =
                    metadata.getOperatorStates().stream()
                            .map(OperatorState::getOperatorID)
                            .collect(Collectors.toSet());
            return Optional.of(new StoredSnapshot(uri, metadata.getCheckpointId(), operators));
        } catch (IOException e) {
            LOG.debug("{} can't be read here", uri, e);
            return Optional.empty();
        }
    }

    /**
     * The URI of a job's last finished checkpoint. Flink writes the metadata last, and in one step.
     */
    static Optional<String> latestIn(String jobFolder) {
        Path folder = new Path(jobFolder);
        try {
            FileStatus[] entries = folder.getFileSystem().listStatus(folder);
            List<Path> finished = new ArrayList<>();
            for (FileStatus entry : entries == null ? new FileStatus[0] : entries) {
                Path path = entry.getPath();
                if (path.getName().matches("chk-\\d+")
                        && folder.getFileSystem().exists(new Path(path, METADATA))) {
                    finished.add(path);
                }
            }
            return finished.stream()
                    .max(
                            Comparator.comparingLong(
                                    path ->
                                            Long.parseLong(
                                                    path.getName().substring("chk-".length()))))
                    .map(Path::toString);
        } catch (IOException e) {
            LOG.debug("{} can't be listed here", jobFolder, e);
            return Optional.empty();
        }
    }

    /**
     * Flink starts an operator that a snapshot lacks with empty state, and says nothing. Behind a
     * source that goes on, it would see only the rows to come. The connector's own operators judge
     * their state themselves.
     */
    void refuseNewOperatorsWithState(StreamGraph job) {
        Map<Integer, byte[]> ids =
                new StreamGraphHasherV2().traverseStreamGraphAndGenerateHashes(job);
        for (StreamNode node : job.getStreamNodes()) {
            boolean isConnectors =
                    String.valueOf(node.getTransformationUID()).startsWith("workday:");
            if (node.getStateKeySerializer() != null
                    && !isConnectors
                    && !operators.contains(new OperatorID(ids.get(node.getId())))) {
                throw ExplainedException.wrongInput(
                        "The job's %s keeps state, and %s has none for it, so it would know only the rows that change from now on. Empty the sink, and run the statement with --without-state and no savepoint."
                                .formatted(node.getOperatorName(), uri));
            }
        }
    }
}
