package io.github.flinkworkday.lakehouse.table;

import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * A Parquet file where DuckDB can read it. Of a remote one, the columns that no one has asked for
 * are holes.
 */
final class LocalCopy {
    /** The footer's length, and four letters. */
    private static final int TRAILER_BYTES = 8;

    /** Fewer bytes are not worth a request of their own. */
    private static final int SMALLEST_HOLE = 64 << 10;

    private static final int BUFFER_BYTES = 8 << 20;

    final Path path;
    final ParquetMetadata footer;

    /** The ends of the ranges that are yet to be fetched, by their starts. */
    private final NavigableMap<Long, Long> holes = new TreeMap<>();

    /** Of a file that is there in full. */
    LocalCopy(Path path) throws IOException {
        this.path = path;
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            byte[] bytes = new byte[footerLength(file)];
            file.seek(file.length() - TRAILER_BYTES - bytes.length);
            file.readFully(bytes);
            this.footer =
                    new ParquetMetadataConverter()
                            .fromParquetMetadata(
                                    Util.readFileMetaData(new ByteArrayInputStream(bytes)));
        }
    }

    /** Fetches only the footer. */
    static LocalCopy of(InputFile remote, Path path) throws IOException {
        long length = remote.getLength();
        long start = Math.max(0, length - 4L * SMALLEST_HOLE);
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            fetch(remote, file, start, length);
            long footerStart = length - TRAILER_BYTES - footerLength(file);
            fetch(remote, file, footerStart, start);
            start = Math.min(start, footerStart);
        }
        LocalCopy copy = new LocalCopy(path);
        copy.holes.put(0L, start);
        return copy;
    }

    /**
     * Fetches all but the values of other columns, since a reader may look at indexes and filters
     * anywhere.
     */
    void fetch(InputFile remote, Set<String> columns) throws IOException {
        NavigableMap<Long, Long> unwanted = new TreeMap<>();
        footer.getBlocks().stream()
                .flatMap(block -> block.getColumns().stream())
                .filter(chunk -> !columns.contains(chunk.getPath().toArray()[0]))
                .sorted(Comparator.comparingLong(ColumnChunkMetaData::getStartingPos))
                .forEach(
                        chunk -> {
                            boolean adjoins =
                                    !unwanted.isEmpty()
                                            && unwanted.lastEntry().getValue()
                                                    == chunk.getStartingPos();
                            unwanted.put(
                                    adjoins ? unwanted.lastKey() : chunk.getStartingPos(),
                                    chunk.getStartingPos() + chunk.getTotalSize());
                        });
        NavigableMap<Long, Long> left = new TreeMap<>();
        for (Map.Entry<Long, Long> hole : holes.entrySet()) {
            try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
                long from = hole.getKey();
                for (Map.Entry<Long, Long> range : unwanted.entrySet()) {
                    long start = Math.max(from, range.getKey());
                    long end = Math.min(hole.getValue(), range.getValue());
                    if (end - start >= SMALLEST_HOLE) {
                        fetch(remote, file, from, start);
                        left.put(start, end);
                        from = end;
                    }
                }
                fetch(remote, file, from, hole.getValue());
            }
        }
        holes.clear();
        holes.putAll(left);
    }

    private static void fetch(InputFile remote, RandomAccessFile file, long from, long to)
            throws IOException {
        for (long at = from; at < to; at += BUFFER_BYTES) {
            byte[] bytes = new byte[(int) Math.min(BUFFER_BYTES, to - at)];
            try (SeekableInputStream in = remote.newStream()) {
                if (in instanceof RangeReadable ranges) {
                    ranges.readFully(at, bytes);
                } else {
                    in.seek(at);
                    new java.io.DataInputStream(in).readFully(bytes);
                }
            }
            file.seek(at);
            file.write(bytes);
        }
    }

    private static int footerLength(RandomAccessFile file) throws IOException {
        file.seek(Math.max(0, file.length() - TRAILER_BYTES));
        int length = Integer.reverseBytes(file.readInt());
        if (length <= 0
                || length > file.length()
                || file.readInt() != ByteBuffer.wrap("PAR1".getBytes(UTF_8)).getInt()) {
            throw new IOException("It is damaged, encrypted, or no Parquet file.");
        }
        return length;
    }
}
