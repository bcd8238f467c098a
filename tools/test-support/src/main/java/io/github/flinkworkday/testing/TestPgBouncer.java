package io.github.flinkworkday.testing;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

/**
 * A PgBouncer of a test's own, for settings that the shared one lacks. Without the program, the
 * test is skipped.
 */
public final class TestPgBouncer implements AutoCloseable {
    private static final Path PROGRAM = Path.of("/usr/sbin/pgbouncer");

    private final Process process;
    private final String url;

    /** {@code settings} are lines such as {@code pool_mode = session}. */
    public TestPgBouncer(TestPostgres postgres, Path folder, String... settings)
            throws IOException {
        assumeTrue(Files.isExecutable(PROGRAM), "Install PgBouncer to run this test.");
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        String[] server = postgres.server().split(":", 2);
        List<String> lines =
                new ArrayList<>(
                        List.of(
                                "[databases]",
                                String.format(
                                        "dw = host=%s port=%s dbname=%s user=%s password=%s",
                                        server[0],
                                        server[1],
                                        postgres.name(),
                                        TestPostgres.USERNAME,
                                        TestPostgres.PASSWORD),
                                "[pgbouncer]",
                                "listen_addr = 127.0.0.1",
                                "listen_port = " + port,
                                "unix_socket_dir =",
                                "auth_type = any",
                                "ignore_startup_parameters = extra_float_digits",
                                "log_connections = 0",
                                "log_disconnections = 0"));
        lines.addAll(List.of(settings));
        if (System.getProperty("user.name").equals("root")) {
            // It refuses to run as root.
            lines.add("user = nobody");
        }
        Path file = Files.write(folder.resolve("pgbouncer.ini"), lines);
        this.process =
                new ProcessBuilder(PROGRAM.toString(), file.toString())
                        .redirectErrorStream(true)
                        .start();
        this.url = "jdbc:postgresql://127.0.0.1:" + port + "/dw";
        BufferedReader log =
                new BufferedReader(
                        new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8));
        StringBuilder said = new StringBuilder();
        while (said.indexOf("process up") < 0) {
            String line = log.readLine();
            if (line == null) {
                throw new IOException("PgBouncer did not start: " + said);
            }
            said.append(line).append('\n');
        }
    }

    public String url() {
        return url;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
