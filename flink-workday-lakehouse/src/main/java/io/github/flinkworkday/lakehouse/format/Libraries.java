package io.github.flinkworkday.lakehouse.format;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;

import org.apache.flink.annotation.Internal;
import org.apache.flink.util.TemporaryClassLoaderContext;

import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.exceptions.ServiceFailureException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.exception.SdkServiceException;

import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The way into the lakes' libraries, and out of them with a failure that a person can act on. */
@Internal
public final class Libraries {
    private static final int LONGEST_CHAIN = 20;

    /** Iceberg has exceptions for 500 and 503, and gives any other status only in its message. */
    private static final Pattern PASSING_STATUS =
            Pattern.compile("Unable to process \\(code: (408|429|5\\d\\d),");

    /** Work that gives nothing. */
    @Internal
    public interface Work {
        void run() throws Exception;
    }

    private Libraries() {}

    public static <T> T call(LakeAddress lake, Callable<T> work) {
        // The libraries look for their own parts through the thread's loader.
        try (TemporaryClassLoaderContext own =
                TemporaryClassLoaderContext.of(Libraries.class.getClassLoader())) {
            return work.call();
        } catch (Exception | LinkageError e) {
            throw IncrementalLoadException.findIn(e).orElseGet(() -> explain(lake, e));
        }
    }

    public static void run(LakeAddress lake, Work work) {
        call(
                lake,
                () -> {
                    work.run();
                    return true;
                });
    }

    /** For work that may stay undone. */
    public static void tryTo(LakeAddress lake, String what, Work work) {
        try {
            run(lake, work);
        } catch (IncrementalLoadException e) {
            LoggerFactory.getLogger(Libraries.class)
                    .debug("Could not {}. {}", what, e.getMessage());
        }
    }

    /** The failure itself is not chained, since it may quote a secret. */
    public static IncrementalLoadException explain(LakeAddress lake, Throwable failure) {
        List<Throwable> chain =
                Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                        .limit(LONGEST_CHAIN)
                        .toList();
        Throwable root = chain.get(chain.size() - 1);
        String outer = messageOf(failure);
        String reason =
                lake.withoutSecrets(
                        outer.contains(String.valueOf(root.getMessage()).strip())
                                ? outer
                                : outer + ": " + messageOf(root));
        Exception trace =
                chain.stream().anyMatch(Libraries::isInterruption)
                        ? new InterruptedException()
                        : new Exception(root.getClass().getName());
        trace.setStackTrace(root.getStackTrace());
        if (chain.stream().anyMatch(Libraries::isPassing)) {
            return new IncrementalLoadException(
                    Kind.UNREACHABLE, "Cannot reach %s: %s".formatted(lake, reason), trace);
        }
        String advice =
                root instanceof ClassNotFoundException || reason.contains("ClassNotFoundException")
                        ? " Put the jars that have this class into the folder that FLINK_WORKDAY_LAKE_JARS names."
                        : "";
        return new IncrementalLoadException(
                Kind.FAILED, "The lake %s refused: %s%s".formatted(lake, reason, advice), trace);
    }

    private static String messageOf(Throwable link) {
        boolean onlyNamesAThing =
                link instanceof FileSystemException
                        || link instanceof UnknownHostException
                        || link instanceof ClassNotFoundException;
        return link.getMessage() == null || onlyNamesAThing
                ? link.toString().replaceFirst("^[a-z.]+", "")
                : link.getMessage().strip();
    }

    private static boolean isInterruption(Throwable link) {
        return link instanceof InterruptedException || link instanceof ClosedByInterruptException;
    }

    private static boolean isPassing(Throwable link) {
        return link instanceof SocketException
                || link instanceof InterruptedIOException
                || link instanceof UnknownHostException
                || link instanceof ServiceFailureException
                || link instanceof ServiceUnavailableException
                || link instanceof CommitStateUnknownException
                || (link instanceof RESTException
                        && PASSING_STATUS.matcher(messageOf(link)).lookingAt())
                || (link instanceof SdkServiceException store
                        && (store.statusCode() >= 500 || store.isThrottlingException()))
                || link.getClass()
                        .getSimpleName()
                        .matches("NoHttpResponseException|ConnectionClosedException")
                || String.valueOf(link.getMessage()).contains("SQLITE_BUSY");
    }
}
