package io.github.flinkworkday.incremental.analysis;

import org.apache.flink.annotation.Internal;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;

/** A short text that changes whenever its parts do, to be kept among a table's properties. */
@Internal
public final class Digest {
    private Digest() {}

    public static String of(List<?> parts) {
        String text = parts.stream().map(String::valueOf).collect(Collectors.joining("\0"));
        return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).toString();
    }
}
