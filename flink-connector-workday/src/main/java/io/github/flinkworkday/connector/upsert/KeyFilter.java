package io.github.flinkworkday.connector.upsert;

/**
 * A Bloom filter of keys. Each has its bits in one word, so that a look costs one read of memory.
 */
final class KeyFilter {
    /** 4 MB for a table, which are wrong for one key in twenty at 5 million. */
    private static final int WORDS_OF_TABLE = 1 << 19;

    private static final long SPREAD = 0x9E3779B97F4A7C15L;

    private final long[] words;

    KeyFilter(int subtasks) {
        this.words = new long[WORDS_OF_TABLE / subtasks];
    }

    void add(String key) {
        long hash = key.hashCode() * SPREAD;
        words[wordOf(hash)] |= bitsOf(hash);
    }

    boolean mayHave(String key) {
        long hash = key.hashCode() * SPREAD;
        return (~words[wordOf(hash)] & bitsOf(hash)) == 0;
    }

    private int wordOf(long hash) {
        return (int) ((hash >>> 32) * words.length >>> 32);
    }

    /** A shift counts only the last six bits of its distance. */
    private static long bitsOf(long hash) {
        return 1L << (hash >>> 14) | 1L << (hash >>> 20) | 1L << (hash >>> 26);
    }
}
