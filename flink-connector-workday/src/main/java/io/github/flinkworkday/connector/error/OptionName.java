package io.github.flinkworkday.connector.error;

import org.apache.flink.annotation.Internal;

import java.io.Serializable;
import java.util.Map;

/** In an error, an option that an interface may spell its own way. */
@Internal
public final class OptionName implements Serializable {
    private static final long serialVersionUID = 1L;

    public static final OptionName URL = new OptionName("url", "The report's URL");

    final String key;
    private final String usualWords;

    public OptionName(String key, String usualWords) {
        this.key = key;
        this.usualWords = usualWords;
    }

    public static OptionName quoted(String key) {
        return new OptionName(key, "'" + key + "'");
    }

    String spelled(Map<String, String> spellings) {
        return spellings.getOrDefault(key, usualWords);
    }

    @Override
    public String toString() {
        return usualWords;
    }
}
