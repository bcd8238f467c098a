package io.github.flinkworkday.connector.row.packing;

import io.github.flinkworkday.connector.error.Unicode;
import io.github.flinkworkday.connector.row.IdColumns;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.List;
import java.util.Map;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Receives the rows of a report, whatever its format. */
@Internal
public interface Entries {
    Fields beginEntry();

    void endEntry();

    /** The document has proved whole. */
    default void endReport() {}

    /** The entry that has begun and can't be read to its end, for an error. */
    default String describeEntry() {
        return "a row of the response";
    }

    /** The ids that are wanted as fields. */
    default IdColumns idColumns() {
        return IdColumns.NONE;
    }

    /** Whether a CSV file with this header can be the report. */
    default boolean recognizes(List<String> header) {
        return true;
    }

    /** The fields of a row or of a group's member. */
    interface Fields {
        /** Where the field's values go, or null to skip them. Callers may remember it. */
        @Nullable
        Value field(String name);
    }

    /** Takes one field's value, or several in turn. */
    abstract class Value {
        /**
         * Text in UTF-8, never empty.
         *
         * @param joined whether the format puts all instances of a field into one text
         */
        public abstract void text(byte[] utf8, int offset, int length, boolean joined);

        /** An instance with its ids by type, which XML and WQL have. */
        public abstract void instance(String descriptor, Map<String, String> ids);

        /** Whether a time becomes an instant here, for which it needs a zone. */
        public boolean takesInstants() {
            return false;
        }

        /** False if an instance's descriptor, as text, is all that is kept of it here. */
        public boolean takesIds() {
            return true;
        }

        public abstract Fields beginGroup();

        public abstract void endGroup();

        /**
         * Takes the place of a text that is not valid Unicode. It is no error unless it is loaded.
         */
        public void invalidText(String validStart) {}

        public final void text(String text, boolean joined) {
            int valid = Unicode.validLength(text);
            if (valid < text.length()) {
                invalidText(text.substring(0, valid));
            } else if (!text.isEmpty()) {
                byte[] utf8 = text.getBytes(UTF_8);
                text(utf8, 0, utf8.length, joined);
            }
        }
    }
}
