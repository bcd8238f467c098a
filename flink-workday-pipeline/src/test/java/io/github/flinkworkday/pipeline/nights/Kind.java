package io.github.flinkworkday.pipeline.nights;

/** The shapes of report that are played. */
enum Kind {
    KEYED,
    KEYLESS,
    HIDDEN,
    PARTITIONED,
    SNAPSHOT,

    /** As {@link #KEYED}, through WQL in small pages, and with no end. */
    QUERY;

    /** Whether its cursor is a column, which lets it tell the rows that were purged by age. */
    boolean isDated() {
        return this == KEYED || this == KEYLESS || this == QUERY;
    }

    /**
     * Whether it has only the rows from the file's start on: until today, or for a query without
     * end.
     */
    boolean hasRange() {
        return isDated() || this == PARTITIONED;
    }

    /** By how many days the manual lets the rows of a day of this age lag. */
    long bound(long age) {
        return switch (this) {
            case SNAPSHOT -> 0;
            case HIDDEN -> 7;
            case PARTITIONED -> age <= 3 ? 0 : 35;
            case KEYED, KEYLESS, QUERY -> age <= 14 ? 0 : age <= 90 ? 7 : 35;
        };
    }
}
