package io.github.flinkworkday.lakehouse.delta;

import io.github.flinkworkday.lakehouse.format.FolderIO;

import io.delta.kernel.utils.FileStatus;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A log on this machine. A rename would replace a rival's file, and a hard link does not. */
record FolderLogStore(FolderIO io) implements LogStore {
    @Override
    public List<FileStatus> filesFrom(String folder, String name) throws IOException {
        return list(folder).stream()
                .filter(file -> file.getName().compareTo(name) >= 0 && file.isFile())
                .map(
                        file ->
                                FileStatus.of(
                                        folder + "/" + file.getName(),
                                        file.length(),
                                        file.lastModified()))
                .toList();
    }

    @Override
    public List<String> foldersIn(String folder) throws IOException {
        return list(folder).stream().filter(File::isDirectory).map(File::getName).toList();
    }

    @Override
    public void putIfAbsent(String location, byte[] content) throws IOException {
        io.createTop();
        Path file = FolderIO.pathOf(location).orElseThrow();
        Path whole = FolderIO.temporaryBeside(file);
        try {
            FolderIO.sync(Files.write(whole, content));
            Files.createLink(file, whole);
            FolderIO.sync(file.getParent());
        } finally {
            Files.deleteIfExists(whole);
        }
    }

    private static List<File> list(String folder) throws IOException {
        try (Stream<Path> entries = Files.list(FolderIO.pathOf(folder).orElseThrow())) {
            return entries.sorted().map(Path::toFile).toList();
        } catch (NoSuchFileException e) {
            return List.of();
        }
    }
}
