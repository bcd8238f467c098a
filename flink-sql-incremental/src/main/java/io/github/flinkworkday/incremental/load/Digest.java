package io.github.flinkworkday.incremental.load;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;

/** A short text that changes whenever its parts do, to be kept among a table's properties. */
final class Digest {
    private Digest() {}

    static String of(List<?> parts) {
        String text = parts.stream().map(String::valueOf).collect(Collectors.joining("\0"));
        return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).toString();
    }
}
