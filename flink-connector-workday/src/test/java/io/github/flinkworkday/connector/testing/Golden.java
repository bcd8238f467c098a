package io.github.flinkworkday.connector.testing;

import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Bytes that a release has written. A file here is never changed: a new format gets a new one. */
public final class Golden {
    private Golden() {}

    public static byte[] bytes(String name) throws IOException {
        try (InputStream in = Golden.class.getResourceAsStream("/golden/" + name + ".hex")) {
            return HexFormat.of()
                    .parseHex(new String(in.readAllBytes(), UTF_8).replaceAll("\\s", ""));
        }
    }
}
