package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.lakehouse.format.LakeAddress;
import io.github.flinkworkday.lakehouse.format.LakeCatalog;
import io.github.flinkworkday.lakehouse.format.Libraries;
import io.github.flinkworkday.lakehouse.format.TableVersion;

import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.core.memory.DataOutputViewStreamWrapper;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;

import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.OutputFile;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * Takes the rows of a job on a cluster, into one file of the table's storage for each subtask: the
 * number of subtasks, then each row after a true, then a false. Each TaskManager signs in by
 * itself, so no secret that was given as a reference is in the job.
 */
record StorageSink(LakeAddress lake, TableName table, String prefix, RowType type)
        implements Sink<RowData> {
    private static final int BUFFER_BYTES = 64 << 10;

    @Override
    public SinkWriter<RowData> createWriter(WriterInitContext context) {
        return Libraries.call(
                lake,
                () -> {
                    LakeCatalog catalog = LakeTable.catalogOf(lake);
                    try {
                        TableVersion version = catalog.newest(table);
                        OutputFile file =
                                version.storage()
                                        .io()
                                        .newOutputFile(
                                                prefix
                                                        + context.getTaskInfo()
                                                                .getIndexOfThisSubtask());
                        if (file.toInputFile().exists()) {
                            throw new IncrementalLoadException(
                                    Kind.FAILED,
                                    "A load's job was restarted, as after a JobManager failover, and would write its rows twice. Nothing was changed; run the load again.");
                        }
                        file.createOrOverwrite().close();
                        return new Writer(
                                catalog,
                                version,
                                file,
                                context.getTaskInfo().getNumberOfParallelSubtasks());
                    } catch (IOException | RuntimeException e) {
                        catalog.close();
                        throw e;
                    }
                });
    }

    /** After the job has succeeded. */
    void readInto(SinkWriter<RowData> rows, FileIO io) throws IOException {
        RowDataSerializer serializer = new RowDataSerializer(type);
        try (rows) {
            int subtasks = 1;
            for (int subtask = 0; subtask < subtasks; subtask++) {
                try (InputStream file = io.newInputFile(prefix + subtask).newStream()) {
                    DataInputViewStreamWrapper in =
                            new DataInputViewStreamWrapper(
                                    new BufferedInputStream(
                                            new GZIPInputStream(file, BUFFER_BYTES), BUFFER_BYTES));
                    subtasks = in.readInt();
                    while (in.readBoolean()) {
                        rows.write(serializer.deserialize(in), null);
                    }
                    // Only the end of the stream has its checksum checked.
                    in.readAllBytes();
                }
            }
            rows.flush(true);
        } catch (IOException | RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IOException(e);
        }
    }

    void delete(FileIO io) {
        for (int subtask = 0; io.newInputFile(prefix + subtask).exists(); subtask++) {
            io.deleteFile(prefix + subtask);
        }
    }

    private final class Writer implements SinkWriter<RowData> {
        private final LakeCatalog catalog;

        /** A REST catalog closes a table's storage once nothing refers to the table. */
        private final TableVersion version;

        private final RowDataSerializer serializer = new RowDataSerializer(type);
        private final DataOutputViewStreamWrapper out;

        Writer(LakeCatalog catalog, TableVersion version, OutputFile file, int subtasks)
                throws IOException {
            this.version = version;
            this.catalog = catalog;
            this.out =
                    new DataOutputViewStreamWrapper(
                            new BufferedOutputStream(
                                    new FastGzip(file.createOrOverwrite()), BUFFER_BYTES));
            out.writeInt(subtasks);
        }

        @Override
        public void write(RowData row, Context context) {
            try {
                out.writeBoolean(true);
                serializer.serialize(row, out);
            } catch (IOException | RuntimeException e) {
                throw Libraries.explain(lake, e);
            }
        }

        @Override
        public void flush(boolean endOfInput) {
            if (endOfInput) {
                Libraries.run(
                        lake,
                        () -> {
                            out.writeBoolean(false);
                            out.close();
                        });
            }
        }

        @Override
        public void close() {
            Libraries.tryTo(
                    lake,
                    "close staged rows",
                    () -> {
                        try (catalog) {
                            out.close();
                            Reference.reachabilityFence(version);
                        }
                    });
        }
    }

    private static final class FastGzip extends GZIPOutputStream {
        FastGzip(OutputStream out) throws IOException {
            super(out, BUFFER_BYTES);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }
}
