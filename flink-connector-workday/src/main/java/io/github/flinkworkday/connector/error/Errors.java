package io.github.flinkworkday.connector.error;

import org.apache.flink.annotation.Internal;
import org.apache.flink.runtime.execution.SuppressRestartsException;

import org.apache.commons.text.similarity.LevenshteinDistance;

import java.util.Collection;
import java.util.Locale;
import java.util.TreeSet;

/** Builds errors and the parts of their messages. */
@Internal
public final class Errors {
    private static final int MAX_QUOTED_LENGTH = 80;

    private Errors() {}

    public static WorkdayException settings(String format, Object... arguments) {
        return of(WorkdayException.Kind.SETTINGS, format, arguments);
    }

    public static WorkdayException report(String format, Object... arguments) {
        return of(WorkdayException.Kind.REPORT, format, arguments);
    }

    public static WorkdayException data(String format, Object... arguments) {
        return of(WorkdayException.Kind.DATA, format, arguments);
    }

    public static WorkdayException of(
            WorkdayException.Kind kind, String format, Object... arguments) {
        return new WorkdayException(kind, new Problem(format, arguments));
    }

    /** Stops the job if restored bytes begin with another format version than the known one. */
    public static void requireFormatVersion(String what, byte[] stored, byte known) {
        if (stored[0] != known) {
            throw failingJob(
                    settings(
                            "The restored %s have format version %d, and this connector reads version %d. Use the connector that wrote them, or a newer one.",
                            what, stored[0], known));
        }
    }

    /** Keeps Flink from restarting into an error that only a person can mend. */
    public static RuntimeException failingJob(WorkdayException error) {
        return error.getKind() == WorkdayException.Kind.UNAVAILABLE
                ? error
                : new SuppressRestartsException(error);
    }

    /** Someone else's text, made short and safe for one line of a log. */
    public static String quote(String text) {
        String shortened =
                text.length() > MAX_QUOTED_LENGTH
                        ? text.substring(0, MAX_QUOTED_LENGTH) + "..."
                        : text;
        return "'" + shortened.replaceAll("\\p{Cntrl}", " ") + "'";
    }

    /** A sentence that offers the most similar name, or nothing if none is close. */
    public static String didYouMean(String name, Collection<String> candidates) {
        String wanted = name.toLowerCase(Locale.ROOT);
        String nearest = null;
        int farthest = Math.max(2, name.length() / 2);
        int least = farthest + 1;
        for (String candidate : new TreeSet<>(candidates)) {
            String offered = candidate.toLowerCase(Locale.ROOT);
            boolean extended = wanted.length() > 3 && offered.contains(wanted);
            int distance =
                    Math.min(
                            editDistance(wanted, offered), extended ? farthest : Integer.MAX_VALUE);
            if (distance < least && !candidate.equals(name)) {
                least = distance;
                nearest = candidate;
            }
        }
        return nearest == null ? "" : " Did you mean " + quote(nearest) + "?";
    }

    /** Stricter than {@link #didYouMean}: only a longer form of a name, or slips of the finger. */
    public static boolean mayBeMeantBy(String name, String candidate) {
        String wanted = name.toLowerCase(Locale.ROOT);
        String offered = candidate.toLowerCase(Locale.ROOT);
        return offered.contains(wanted)
                || editDistance(wanted, offered) <= Math.max(2, name.length() / 4);
    }

    private static int editDistance(String a, String b) {
        return LevenshteinDistance.getDefaultInstance().apply(a, b);
    }
}
