package io.github.flinkworkday.incremental.warehouse;

/** What DuckDB makes of a name. This needs no driver. */
final class DuckDbNames {
    private DuckDbNames() {}

    /** DuckDB ignores the case of ASCII letters only. */
    static String fold(String name) {
        char[] letters = name.toCharArray();
        for (int i = 0; i < letters.length; i++) {
            letters[i] = letters[i] < 128 ? Character.toLowerCase(letters[i]) : letters[i];
        }
        return new String(letters);
    }

    static boolean isSystemColumn(String folded) {
        return folded.equals("rowid");
    }
}
