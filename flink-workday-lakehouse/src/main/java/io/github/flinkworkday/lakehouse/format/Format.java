package io.github.flinkworkday.lakehouse.format;

import org.apache.flink.annotation.Internal;

/** The table formats, and where they differ for those who write rows. */
@Internal
public enum Format {
    ICEBERG("Iceberg"),
    DELTA("Delta Lake");

    private final String title;

    Format(String title) {
        this.title = title;
    }

    /** Otherwise files are matched by name, and a renamed column needs new ones. */
    public boolean hasFieldIds() {
        return this == ICEBERG;
    }

    /** Delta takes these characters only with column mapping, which many readers lack. */
    public boolean takesFieldName(String name) {
        return this == ICEBERG || name.chars().noneMatch(c -> " ,;{}()\n\t=".indexOf(c) >= 0);
    }

    @Override
    public String toString() {
        return title;
    }
}
