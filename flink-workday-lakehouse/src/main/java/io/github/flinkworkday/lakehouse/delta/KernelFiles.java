package io.github.flinkworkday.lakehouse.delta;

import io.github.flinkworkday.lakehouse.format.Storage;

import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.fileio.PositionOutputStream;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import org.apache.iceberg.exceptions.NotFoundException;

import javax.annotation.Nullable;

import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

/** Delta Kernel's access to a log. Its own commits safely neither in a folder nor on S3. */
final class KernelFiles implements FileIO {
    private final LogStore store;

    /**
     * Kernel closes a checkpoint also when it fails halfway, so it waits here until Kernel asks how
     * it turned out.
     */
    private final Map<String, byte[]> checkpoints = new HashMap<>();

    KernelFiles(LogStore store) {
        this.store = store;
    }

    @Override
    public CloseableIterator<FileStatus> listFrom(String path) throws IOException {
        return Utils.toCloseableIterator(
                store.filesFrom(path.substring(0, path.lastIndexOf('/')), Storage.nameOf(path))
                        .iterator());
    }

    @Override
    public FileStatus getFileStatus(String path) throws IOException {
        byte[] checkpoint = checkpoints.remove(path);
        if (checkpoint != null) {
            store.putIfAbsent(path, checkpoint);
        }
        return listFrom(path).toInMemoryList().stream()
                .filter(file -> file.getPath().equals(path))
                .findFirst()
                .orElseThrow(() -> new FileNotFoundException(path));
    }

    @Override
    public String resolvePath(String path) {
        return new io.delta.kernel.internal.fs.Path(path).toString();
    }

    @Override
    public boolean mkdirs(String path) {
        return true;
    }

    @Override
    public boolean delete(String path) {
        store.io().deleteFile(path);
        return true;
    }

    @Override
    public Optional<String> getConf(String key) {
        return Optional.empty();
    }

    @Override
    public void copyFileAtomically(String from, String to, boolean overwrite) throws IOException {
        put(to, read(from), overwrite);
    }

    /** Log files are small, and Parquet's reader seeks much, so each is fetched once and whole. */
    @Override
    public InputFile newInputFile(String path, long size) {
        return new InputFile() {
            private @Nullable byte[] content;

            @Override
            public String path() {
                return path;
            }

            @Override
            public long length() throws IOException {
                return content().length;
            }

            @Override
            public SeekableInputStream newStream() throws IOException {
                return new Input(ByteBuffer.wrap(content()));
            }

            private byte[] content() throws IOException {
                if (content == null) {
                    content = read(path);
                }
                return content;
            }
        };
    }

    @Override
    public OutputFile newOutputFile(String path) {
        return new OutputFile() {
            @Override
            public String path() {
                return path;
            }

            @Override
            public PositionOutputStream create(boolean putIfAbsent) {
                return new Checkpoint(path);
            }

            @Override
            public void writeAtomically(CloseableIterator<String> lines, boolean overwrite)
                    throws IOException {
                byte[] content =
                        lines.toInMemoryList().stream()
                                .map(line -> line + "\n")
                                .collect(joining())
                                .getBytes(UTF_8);
                put(path, content, overwrite);
            }
        };
    }

    private byte[] read(String path) throws IOException {
        try (InputStream in = store.io().newInputFile(path).newStream()) {
            return in.readAllBytes();
        } catch (NotFoundException e) {
            throw new FileNotFoundException(path);
        }
    }

    private void put(String path, byte[] content, boolean overwrite) throws IOException {
        if (!overwrite) {
            store.putIfAbsent(path, content);
            return;
        }
        try (OutputStream out = store.io().newOutputFile(path).createOrOverwrite()) {
            out.write(content);
        }
    }

    private static final class Input extends SeekableInputStream {
        private final ByteBuffer content;

        Input(ByteBuffer content) {
            this.content = content;
        }

        @Override
        public long getPos() {
            return content.position();
        }

        @Override
        public void seek(long position) {
            content.position(Math.toIntExact(position));
        }

        @Override
        public void readFully(byte[] bytes, int offset, int length) {
            content.get(bytes, offset, length);
        }

        @Override
        public int read() {
            return content.hasRemaining() ? Byte.toUnsignedInt(content.get()) : -1;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) {
            int available = Math.min(length, content.remaining());
            readFully(bytes, offset, available);
            return available == 0 && length > 0 ? -1 : available;
        }
    }

    private final class Checkpoint extends PositionOutputStream {
        private final String path;
        private final ByteArrayOutputStream content = new ByteArrayOutputStream();

        Checkpoint(String path) {
            this.path = path;
        }

        @Override
        public long getPos() {
            return content.size();
        }

        @Override
        public void write(int value) {
            content.write(value);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            content.write(bytes, offset, length);
        }

        @Override
        public void close() {
            checkpoints.put(path, content.toByteArray());
        }
    }
}
