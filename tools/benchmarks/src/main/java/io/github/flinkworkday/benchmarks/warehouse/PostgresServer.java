package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.Subprocess;

import org.apache.flink.util.FileUtils;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A throwaway PostgreSQL server with its default settings, {@code fsync} among them. */
final class PostgresServer implements AutoCloseable {
    private static final Path DEBIAN_VERSIONS = Path.of("/usr/lib/postgresql");

    private final Path programs = findPrograms();
    private final Path folder = Path.of(asOwner("mktemp", "-d").strip());
    private final Thread stopOnExit = new Thread(this::stop);
    private final int port;

    PostgresServer(String username, String password) throws IOException, InterruptedException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Runtime.getRuntime().addShutdownHook(stopOnExit);
        Path passwordFile = Files.writeString(folder.resolve("password"), password);
        program(
                "initdb",
                "--auth=scram-sha-256",
                "--username=" + username,
                "--pwfile=" + passwordFile,
                "--encoding=UTF8",
                "--no-locale");
        String options =
                "-p " + port + " -c listen_addresses=127.0.0.1 -c unix_socket_directories=";
        program("pg_ctl", "--log=" + folder.resolve("log"), "--wait", "-o", options, "start");
    }

    String address() {
        return "127.0.0.1:" + port;
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(stopOnExit);
        stop();
    }

    private void stop() {
        try {
            program("pg_ctl", "--mode=immediate", "stop");
        } catch (IOException | InterruptedException e) {
            System.err.println("PostgreSQL did not stop: " + e.getMessage());
        } finally {
            FileUtils.deleteDirectoryQuietly(folder.toFile());
        }
    }

    private void program(String name, String... arguments)
            throws IOException, InterruptedException {
        Stream<String> start =
                Stream.of(
                        programs.resolve(name).toString(), "-D", folder.resolve("data").toString());
        asOwner(Stream.concat(start, Stream.of(arguments)).toArray(String[]::new));
    }

    /** PostgreSQL refuses to run as root. */
    private static String asOwner(String... command) throws IOException, InterruptedException {
        List<String> whole = new ArrayList<>(List.of(command));
        if (System.getProperty("user.name").equals("root")) {
            whole.addAll(0, List.of("runuser", "-u", "postgres", "--"));
        }
        return Subprocess.run(Path.of("/"), whole, Map.of()).output();
    }

    private static Path findPrograms() throws IOException {
        List<Path> folders = new ArrayList<>();
        Stream.of(System.getenv("PATH").split(":")).map(Path::of).forEach(folders::add);
        if (Files.isDirectory(DEBIAN_VERSIONS)) {
            try (Stream<Path> versions = Files.list(DEBIAN_VERSIONS)) {
                versions.map(version -> version.resolve("bin")).forEach(folders::add);
            }
        }
        return folders.stream()
                .filter(candidate -> Files.isExecutable(candidate.resolve("initdb")))
                .findFirst()
                .orElseThrow(
                        () ->
                                new IOException(
                                        "PostgreSQL's initdb was not found. Install it, or pass --postgres HOST:PORT."));
    }
}
