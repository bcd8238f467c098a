package io.github.flinkworkday.lakehouse.format;

import io.github.flinkworkday.incremental.destination.PrivateFiles;

import org.apache.flink.annotation.Internal;

import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.io.SupportsPrefixOperations;

import javax.annotation.Nullable;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

/** Files on this machine, without Hadoop. A file appears only when it is whole and on the disk. */
@Internal
public final class FolderIO implements SupportsPrefixOperations {
    private static final long serialVersionUID = 1L;

    private final @Nullable String top;

    public FolderIO() {
        top = null;
    }

    /** For a lake whose top folder may be missing until its first file is written. */
    public FolderIO(Path top) {
        this.top = top.toString();
    }

    /** Creates the lake's top folder if it is missing, closed to other accounts. */
    public void createTop() throws IOException {
        if (top != null) {
            PrivateFiles.createFolder(Path.of(top));
        }
    }

    /** Iceberg's locations look like URIs, but nothing in them is escaped. */
    public static String locationOf(Path path) {
        return "file://" + path;
    }

    public static Optional<Path> pathOf(String location) {
        return location.matches("(?s)(file:)?/.*")
                ? Optional.of(Path.of(location.replaceFirst("^file:", "")))
                : Optional.empty();
    }

    /** Writes a file under a hidden name beside its own. */
    public static Path temporaryBeside(Path file) throws IOException {
        Files.createDirectories(file.getParent());
        return file.resolveSibling("." + UUID.randomUUID() + ".tmp");
    }

    /** Makes a file's content, or the names in a folder, outlast a loss of power. */
    public static void sync(@Nullable Path path) throws IOException {
        try (FileChannel channel =
                FileChannel.open(requireNonNull(path), StandardOpenOption.READ)) {
            channel.force(true);
        }
    }

    @Override
    public InputFile newInputFile(String location) {
        return new LocalFile(this, location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return new LocalFile(this, location);
    }

    @Override
    public void deleteFile(String location) {
        try {
            Files.deleteIfExists(path(location));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Iterable<FileInfo> listPrefix(String folder) {
        List<FileInfo> found = new ArrayList<>();
        for (File file : requireNonNullElse(path(folder).toFile().listFiles(), new File[0])) {
            String location = folder.startsWith("/") ? file.getPath() : locationOf(file.toPath());
            if (Files.isDirectory(file.toPath(), LinkOption.NOFOLLOW_LINKS)) {
                listPrefix(location).forEach(found::add);
            } else {
                found.add(new FileInfo(location, file.length(), file.lastModified()));
            }
        }
        return found;
    }

    @Override
    public void deletePrefix(String folder) {
        listPrefix(folder).forEach(file -> deleteFile(file.location()));
    }

    @Override
    public Map<String, String> properties() {
        return Map.of();
    }

    private static Path path(String location) {
        return pathOf(location)
                .orElseThrow(
                        () ->
                                invalid(
                                        "A lake in a folder names the file %s, which is not on this machine.",
                                        location));
    }

    private record LocalFile(FolderIO io, String location) implements InputFile, OutputFile {
        @Override
        public long getLength() {
            return path(location).toFile().length();
        }

        @Override
        public SeekableInputStream newStream() {
            return org.apache.iceberg.Files.localInput(path(location).toFile()).newStream();
        }

        @Override
        public boolean exists() {
            return Files.exists(path(location));
        }

        @Override
        public PositionOutputStream create() {
            if (exists()) {
                throw new AlreadyExistsException("The file %s exists already.", location);
            }
            return createOrOverwrite();
        }

        @Override
        public PositionOutputStream createOrOverwrite() {
            try {
                io.createTop();
                return new Output(path(location));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public InputFile toInputFile() {
            return this;
        }
    }

    private static final class Output extends PositionOutputStream {
        private final Path file;
        private final Path temporary;
        private final OutputStream out;
        private long position;
        private boolean closed;

        Output(Path file) throws IOException {
            this.file = file;
            this.temporary = temporaryBeside(file);
            this.out = new BufferedOutputStream(Files.newOutputStream(temporary));
        }

        @Override
        public long getPos() {
            return position;
        }

        @Override
        public void write(int value) throws IOException {
            out.write(value);
            position++;
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            out.write(bytes, offset, length);
            position += length;
        }

        @Override
        public void close() throws IOException {
            if (!closed) {
                closed = true;
                out.close();
                sync(temporary);
                Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
                sync(file.getParent());
            }
        }
    }
}
