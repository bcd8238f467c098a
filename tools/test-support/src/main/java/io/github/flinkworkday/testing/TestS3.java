package io.github.flinkworkday.testing;

import javax.annotation.Nullable;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNullElse;

/** SeaweedFS as S3, on loopback, with one bucket. All tests of a JVM share it. */
public final class TestS3 {
    public static final String KEY = "test-access-key";
    public static final String SECRET = "test-storage-secret";
    public static final String REGION = "us-east-1";

    private static final String BUCKET = "lake";
    private static @Nullable TestS3 shared;

    public final String endpoint;

    private TestS3(String endpoint) {
        this.endpoint = endpoint;
    }

    public static synchronized TestS3 shared() throws IOException, InterruptedException {
        System.setProperty("aws.disableEc2Metadata", "true");
        if (shared == null) {
            shared = start();
        }
        return shared;
    }

    /** A place that no other test has. */
    public String newRoot() {
        return "s3://" + BUCKET + "/" + UUID.randomUUID();
    }

    /** For Iceberg's library. */
    public Map<String, String> properties() {
        return Map.of(
                "s3.endpoint",
                endpoint,
                "s3.path-style-access",
                "true",
                "s3.access-key-id",
                KEY,
                "s3.secret-access-key",
                SECRET,
                "client.region",
                REGION,
                "s3.region",
                REGION);
    }

    private static TestS3 start() throws IOException, InterruptedException {
        List<String> arguments =
                new ArrayList<>(
                        List.of(
                                "server",
                                "-dir=.",
                                "-ip=127.0.0.1",
                                "-ip.bind=127.0.0.1",
                                "-master.telemetry=false",
                                "-master.peers=none",
                                "-master.volumeSizeLimitMB=256",
                                "-volume.max=40",
                                "-volume.minFreeSpace=0",
                                "-s3",
                                "-s3.ip.bind=127.0.0.1",
                                "-s3.config=s3.json",
                                "-s3.port.iceberg=0",
                                "-s3.localSocket=s3.sock",
                                "-filer.localSocket=filer.sock"));
        Map<String, Integer> ports =
                freePorts(
                        Stream.of("master", "volume", "filer", "s3")
                                .flatMap(part -> Stream.of(part + ".port", part + ".port.grpc"))
                                .toList());
        ports.forEach((option, port) -> arguments.add("-" + option + "=" + port));
        ProcessBuilder weed = LakeTools.process("iceberg/bin/weed", Path.of(""), arguments);
        Path home = Files.createTempDirectory("seaweedfs");
        // The file has its one identity.
        weed.environment().clear();
        Files.writeString(
                home.resolve("s3.json"),
                """
            {"identities": [{"name": "test", "credentials": [{"accessKey": "%s", "secretKey": "%s"}], "actions": ["Admin", "Read", "Write", "List"]}]}"""
                        .formatted(KEY, SECRET));
        Process server =
                weed.directory(home.toFile())
                        .redirectErrorStream(true)
                        .redirectOutput(home.resolve("log").toFile())
                        .start();
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(
                                () -> {
                                    server.destroyForcibly().onExit().join();
                                    delete(home.toFile());
                                }));
        String endpoint = "http://127.0.0.1:" + ports.get("s3.port");
        // A bucket is a folder of the filer.
        HttpRequest firstFile =
                HttpRequest.newBuilder(
                                URI.create(
                                        "http://127.0.0.1:%s/buckets/%s/ready"
                                                .formatted(ports.get("filer.port"), BUCKET)))
                        .PUT(HttpRequest.BodyPublishers.ofString("yes"))
                        .build();
        HttpClient http = HttpClient.newHttpClient();
        while (!server.waitFor(100, TimeUnit.MILLISECONDS)) {
            if (statusOf(http, firstFile) == 201
                    && statusOf(
                                    http,
                                    HttpRequest.newBuilder(URI.create(endpoint + "/status"))
                                            .build())
                            == 200) {
                return new TestS3(endpoint);
            }
        }
        throw new IOException("SeaweedFS ended: " + Files.readString(home.resolve("log")));
    }

    private static int statusOf(HttpClient http, HttpRequest request) throws InterruptedException {
        try {
            return http.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
        } catch (IOException notUpYet) {
            return 0;
        }
    }

    private static Map<String, Integer> freePorts(List<String> names) throws IOException {
        if (names.isEmpty()) {
            return new HashMap<>();
        }
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Map<String, Integer> ports = freePorts(names.subList(1, names.size()));
            ports.put(names.get(0), socket.getLocalPort());
            return ports;
        }
    }

    private static void delete(File file) {
        Stream.of(requireNonNullElse(file.listFiles(), new File[0])).forEach(TestS3::delete);
        file.delete();
    }
}
