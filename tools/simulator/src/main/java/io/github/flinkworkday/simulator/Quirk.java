package io.github.flinkworkday.simulator;

/** Ways in which a report may differ from the usual. All are off until enabled. */
public enum Quirk {
    /** JSON has {@code ""} for an empty field, and XML an empty element. */
    EMPTY_FIELDS_AS_EMPTY_TEXT,
    /** JSON has {@code null} for an empty field. */
    EMPTY_FIELDS_AS_NULL,
    /** JSON without rows is an empty object. */
    EMPTY_REPORT_AS_EMPTY_OBJECT,
    /** JSON keys come in an order that changes when the columns do. */
    SHUFFLED_KEYS,
    /** Each response has its rows in another order. */
    SHUFFLED_ROWS,
    /** A date-time on a whole second has no {@code .000}. */
    OPTIONAL_MILLISECONDS,
    /** JSON numbers and booleans are not quoted. */
    BARE_JSON_VALUES,
    /** Dates carry an offset in every format, not only in XML. */
    DATES_WITH_OFFSET,
    /** A JSON group with one member is an object, not an array. */
    LONE_GROUP_AS_OBJECT,
    /** CSV starts with a byte order mark. */
    CSV_BYTE_ORDER_MARK,
    /** CSV lines end in LF, not CRLF. */
    CSV_LINE_FEEDS,
    /** CSV has a space after each comma between fields. */
    CSV_SPACE_AFTER_COMMA,
    /** The CSV header has labels: the aliases with a space for each underscore. */
    CSV_LABELS,
    /** CSV without rows has no header either. */
    CSV_EMPTY_WITHOUT_HEADER,
    /** The schema lists no prompts, like every published one. */
    SCHEMA_WITHOUT_PROMPTS,
    /** {@code ?xsd} and {@code ?xsds} answer 404. */
    NO_SCHEMA,
    /** A row whose date is empty matches no window. Otherwise it matches every window. */
    WINDOWS_SKIP_EMPTY_DATES
}
