package io.github.flinkworkday.simulator;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * A reference to a Workday object: its display text, and its ids by type, which only XML carries.
 */
public record Instance(String descriptor, Map<String, String> ids) {
    public Instance {
        ids = Collections.unmodifiableMap(new LinkedHashMap<>(ids));
    }

    /** An instance whose Workday ID is derived from its descriptor. */
    public static Instance of(String descriptor) {
        UUID derived = UUID.nameUUIDFromBytes(descriptor.getBytes(UTF_8));
        return of(descriptor, derived.toString().replace("-", ""));
    }

    public static Instance of(String descriptor, String wid) {
        return new Instance(descriptor, Map.of("WID", wid));
    }

    public Instance withId(String type, String id) {
        Map<String, String> more = new LinkedHashMap<>(ids);
        more.put(type, id);
        return new Instance(descriptor, more);
    }

    /** The Workday ID, as an instance prompt takes it. */
    public String wid() {
        return Objects.requireNonNull(ids.get("WID"), "The instance has no WID.");
    }
}
