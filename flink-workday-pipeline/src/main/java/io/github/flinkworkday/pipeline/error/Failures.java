package io.github.flinkworkday.pipeline.error;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.sql.DatabaseErrors;

import org.apache.flink.annotation.Internal;
import org.apache.flink.runtime.client.JobCancellationException;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.util.SerializedThrowable;

import java.net.ConnectException;
import java.net.UnknownHostException;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;

/** Finds, in the long chains of exceptions that Flink throws, the one sentence that helps. */
@Internal
public final class Failures {
    private static final String OWN_PACKAGE = "io.github.flinkworkday.";
    private static final int LONGEST_CHAIN = 50;

    private static volatile boolean stopping;

    private Failures() {}

    /** From now on failures are a signal's doing, whatever they say: Flink is being torn down. */
    public static void expectInterruption() {
        stopping = true;
    }

    public static ExplainedException explain(Throwable failure) {
        if (stopping && !(failure instanceof ExplainedException)) {
            return new ExplainedException(ExitStatus.INTERRUPTED, "Interrupted.", failure);
        }
        List<Throwable> chain = chainOf(failure);
        for (Throwable link : chain) {
            if (link instanceof ExplainedException explained) {
                return explained;
            }
        }
        if (has(chain, InterruptedException.class) || Thread.currentThread().isInterrupted()) {
            return new ExplainedException(ExitStatus.INTERRUPTED, "Interrupted.", failure);
        }
        if (has(chain, JobCancellationException.class)) {
            return new ExplainedException(
                    ExitStatus.NEEDS_A_PERSON, "The Flink job was cancelled.", failure);
        }
        if (has(chain, OutOfMemoryError.class)) {
            return new ExplainedException(
                    ExitStatus.NEEDS_A_PERSON,
                    "Out of memory ("
                            + messageOf(chain.get(chain.size() - 1))
                            + "). Allow more, as in FLINK_WORKDAY_MEMORY=8g, and remove any -Xmx from FLINK_WORKDAY_JAVA_OPTS.",
                    failure);
        }
        Throwable telling = mostTelling(chain);
        for (Throwable link : chain) {
            // Only this link names the Flink setting whose value is wrong.
            if (telling instanceof IllegalArgumentException
                    && messageOf(link).matches("(?s)Could not parse value.* for key .*")) {
                return new ExplainedException(
                        ExitStatus.WRONG_INPUT,
                        messageOf(link) + (link == telling ? "" : " " + messageOf(telling)),
                        failure);
            }
        }
        return new ExplainedException(statusOf(chain), messageOf(telling), failure);
    }

    /** The outermost exception of a type in a failure's chain. */
    public static <T> Optional<T> find(Throwable failure, Class<T> type) {
        return chainOf(failure).stream().filter(type::isInstance).map(type::cast).findFirst();
    }

    public static Throwable rootOf(Throwable failure) {
        List<Throwable> chain = chainOf(failure);
        return chain.get(chain.size() - 1);
    }

    /** A word to group failures by, such as {@code sign-in} or {@code too-many-deletes}. */
    public static String kindOf(ExplainedException failure) {
        Enum<?> kind =
                failure.status() == ExitStatus.INTERRUPTED
                        ? failure.status()
                        : find(failure, WorkdayException.class)
                                .<Enum<?>>map(WorkdayException::getKind)
                                .or(
                                        () ->
                                                find(failure, IncrementalLoadException.class)
                                                        .map(IncrementalLoadException::getKind))
                                .orElse(failure.status());
        return kind.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The column at fault, if the failure has one. */
    public static Optional<String> columnOf(ExplainedException failure) {
        Optional<String> inReport =
                find(failure, WorkdayException.class).map(WorkdayException::getColumn);
        Optional<String> inTable =
                find(failure, IncrementalLoadException.class)
                        .map(IncrementalLoadException::getColumn);
        return inReport.isPresent() ? inReport : inTable;
    }

    private static ExitStatus statusOf(List<Throwable> chain) {
        boolean rejected =
                has(chain, ValidationException.class) || has(chain, SqlParserException.class);
        for (Throwable link : chain) {
            if (link instanceof WorkdayException workday) {
                return switch (workday.getKind()) {
                    case SETTINGS -> ExitStatus.WRONG_INPUT;
                    case UNAVAILABLE -> ExitStatus.TRY_AGAIN;
                    default -> ExitStatus.NEEDS_A_PERSON;
                };
            } else if (link instanceof IncrementalLoadException load
                    && (load.getKind().isTransient() || !rejected)) {
                return load.getKind().isTransient()
                        ? ExitStatus.TRY_AGAIN
                        : ExitStatus.NEEDS_A_PERSON;
            }
        }
        if (rejected) {
            return ExitStatus.WRONG_INPUT;
        }
        return chain.stream().anyMatch(Failures::isPassing)
                ? ExitStatus.TRY_AGAIN
                : ExitStatus.NEEDS_A_PERSON;
    }

    private static boolean isPassing(Throwable link) {
        return DatabaseErrors.isTransient(link) || link instanceof ConnectException;
    }

    /** Does a step whose refusals are due to the user's arguments or file. */
    public static <T> T blamingInput(Supplier<T> step) {
        try {
            return step.get();
        } catch (IncrementalLoadException e) {
            throw e.getKind() == IncrementalLoadException.Kind.INVALID
                    ? new ExplainedException(ExitStatus.WRONG_INPUT, e.getMessage(), e)
                    : e;
        }
    }

    private static Throwable mostTelling(List<Throwable> chain) {
        for (Throwable link : chain) {
            if (isOwn(link) || DatabaseErrors.isOne(link) || link instanceof SqlParserException) {
                return link;
            }
        }
        Throwable root = chain.get(chain.size() - 1);
        // The innermost of these names the option or the place; the outer ones list all options.
        for (int i = chain.size() - 1; i >= 0; i--) {
            Throwable link = chain.get(i);
            if (link instanceof ValidationException && saysWhy(link, root)) {
                return link;
            }
        }
        return root;
    }

    private static boolean saysWhy(Throwable wrapper, Throwable root) {
        return String.valueOf(wrapper.getMessage()).contains(String.valueOf(root.getMessage()))
                || messageOf(wrapper).startsWith("Invalid value for option");
    }

    private static boolean isOwn(Throwable link) {
        return link.getClass().getName().startsWith(OWN_PACKAGE);
    }

    private static String messageOf(Throwable link) {
        String message = link.getMessage();
        if (message == null || message.isBlank()) {
            return link.getClass().getSimpleName() + ". Run again with --verbose to see where.";
        }
        if (link instanceof FileSystemException
                || link instanceof UnknownHostException
                || link instanceof ClassNotFoundException
                || link instanceof LinkageError) {
            // These name only a file, host or class; their type is the message.
            return link.getClass().getSimpleName() + ": " + message;
        }
        // The SQL parser goes on to list every token that it knows.
        return message.replaceFirst("(?s)\\s*Was expecting one of:.*", "").strip();
    }

    private static boolean has(List<Throwable> chain, Class<?> type) {
        return chain.stream().anyMatch(type::isInstance);
    }

    private static List<Throwable> chainOf(Throwable failure) {
        List<Throwable> chain = new ArrayList<>();
        Throwable link = failure;
        while (link != null && chain.size() < LONGEST_CHAIN) {
            link = SerializedThrowable.get(link, Failures.class.getClassLoader());
            chain.add(link);
            link = link.getCause();
        }
        return chain;
    }
}
