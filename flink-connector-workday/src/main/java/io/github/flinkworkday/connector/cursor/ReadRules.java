package io.github.flinkworkday.connector.cursor;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Everything that decides which requests an update makes. */
@Internal
public final class ReadRules implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Null in snapshot mode. */
    @Nullable public final Cursor cursor;

    public final ZoneId zone;
    public final Map<String, Template> prompts;
    @Nullable public final String splitPrompt;

    /** The values of the split prompt, or one empty string. */
    public final List<String> parts;

    /** Null for {@code auto}. */
    @Nullable final Duration windowSize;

    public final int concurrency;
    final boolean keyed;

    public ReadRules(
            @Nullable Cursor cursor,
            ZoneId zone,
            Map<String, Template> prompts,
            @Nullable String splitPrompt,
            List<String> splitValues,
            @Nullable Duration windowSize,
            int concurrency,
            boolean keyed) {
        this.cursor = cursor;
        this.zone = zone;
        this.prompts = new LinkedHashMap<>(prompts);
        this.splitPrompt = splitPrompt;
        this.parts = splitPrompt == null ? List.of("") : List.copyOf(splitValues);
        this.windowSize = windowSize;
        this.concurrency = concurrency;
        this.keyed = keyed;
    }

    /** The prompts that all requests of one update share. One that is NULL is left out. */
    public Map<String, String> sharedPrompts(Progress progress, Instant now) {
        Scope scope = new Scope(now, zone, cursor == null ? null : cursor.offset(progress));
        Map<String, String> values = new LinkedHashMap<>();
        prompts.forEach(
                (name, template) -> {
                    String value = template.render(scope);
                    if (value != null) {
                        values.put(name, value);
                    }
                });
        return values;
    }

    public ReadRules withConcurrency(int requests) {
        return new ReadRules(
                cursor, zone, prompts, splitPrompt, parts, windowSize, requests, keyed);
    }
}
