package io.github.flinkworkday.pipeline.state;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The parts of a table's stored {@link Definition} that say which of its values are hashes. */
@Internal
public record StoredHashing(Map<String, String> properties) {
    /** In lower case, as the file named them. */
    public List<String> paths() {
        Matcher hashed = stored();
        return hashed.matches() ? List.of(hashed.group(1).split(", ")) : List.of();
    }

    /**
     * The properties after stored values were hashed. A stored secret stays, so that a change of it
     * is still noticed.
     *
     * @param retyped the fields that were hashed in place, with their former types
     */
    public Map<String, String> with(
            List<String> paths, String fingerprint, Map<String, LogicalType> retyped) {
        Matcher hashed = stored();
        Map<String, String> edited = new HashMap<>(properties);
        String secret = hashed.matches() ? hashed.group(2) : fingerprint;
        edited.put(
                Definition.Part.HASHING.property,
                paths.isEmpty() ? Definition.NONE : Definition.hashing(paths, secret));
        retyped.forEach((field, type) -> hashInKey(edited, field, type));
        return edited;
    }

    /** Whether all stored hashes, if there are any, are of the secret with this fingerprint. */
    public boolean isUnder(String fingerprint) {
        Matcher hashed = stored();
        return !hashed.matches() || hashed.group(2).equals(fingerprint);
    }

    private static void hashInKey(Map<String, String> edited, String field, LogicalType type) {
        String clear =
                "(?<=\\(|, )" + Pattern.quote(field + " " + type.asSummaryString()) + "(?=[,)])";
        String hashed = Matcher.quoteReplacement(field + " STRING hashed");
        edited.computeIfPresent(
                Definition.Part.KEY.property, (part, key) -> key.replaceAll(clear, hashed));
    }

    private Matcher stored() {
        return Definition.HASHED.matcher(
                properties.getOrDefault(Definition.Part.HASHING.property, Definition.NONE));
    }
}
