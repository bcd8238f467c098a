package io.github.flinkworkday.simulator;

/**
 * Ways in which a tenant's WQL may behave, where that is not published. All are off until enabled:
 * text is compared exactly, and an empty field passes no comparison and sorts first.
 */
public enum WqlQuirk {
    /** {@code 'a' = 'A'}, in comparisons, groups and order. */
    TEXT_IGNORES_CASE,
    /** Accents, and spaces at either end, count for nothing in comparisons, groups and order. */
    TEXT_IGNORES_ACCENTS_AND_PADDING,
    /** An empty field passes {@code !=}, {@code not in} and {@code not contains}. */
    EMPTY_PASSES_NEGATIONS,
    /** An empty field passes {@code <} and {@code <=}. */
    EMPTY_IS_LOWEST,
    /** An empty field passes {@code >} and {@code >=}, and sorts last. */
    EMPTY_IS_HIGHEST,
    /**
     * In a condition, an empty number is 0 and an empty boolean false, and those count as empty.
     */
    EMPTY_IS_ZERO_OR_FALSE,
    /** A condition sees a date-time without its fraction of a second. */
    MOMENTS_COMPARE_BY_SECOND,
    /** Each page runs the query anew. */
    NO_CACHE,
    /** A result is kept for 30 minutes from its last page, not from its first. */
    PAGES_RENEW_CACHE,
    /** A later page of a result that is gone gets 400. Otherwise the query runs anew, silently. */
    EXPIRED_CACHE_FAILS,
    /** POST gets 403, with a token that GET accepts. */
    POST_FORBIDDEN,
    /** POST gets 201, and an echo of the query before the rows. */
    POST_ANSWERS_201,
    /** Date-times end in {@code Z}, not in the Pacific offset. */
    MOMENTS_IN_UTC,
    /** The value of a currency is quoted. */
    CURRENCY_VALUE_AS_TEXT,
    /** Each instance has an {@code href}. */
    INSTANCES_WITH_HREF,
    /** A related object has its {@code id} and {@code descriptor} beside the fields asked for. */
    RELATED_WITH_IDS,
    /** More than 500 related objects in a field get 400. Otherwise the rest is left out. */
    LONG_LISTS_FAIL
}
