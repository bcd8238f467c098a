package io.github.flinkworkday.connector.source.enumerator;

import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.simulator.Fault;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.time.Duration;
import java.util.List;

import static io.github.flinkworkday.connector.testing.Cluster.errorOf;
import static org.assertj.core.api.Assertions.assertThat;

/** The enumerator sends nothing before a wait is over, and goes on as soon as it is. */
class RetryWaitsTest {
    @RegisterExtension final Journal journal = new Journal().set("http.retry-backoff", "1 s");
    @RegisterExtension final SteppedSource source = new SteppedSource();

    static List<Fault> waitsOfTwoSeconds() {
        return List.of(
                Fault.tooManyRequests("2"),
                Fault.tooManyRequests("Tue, 10 Mar 2026 19:00:02 GMT")
                        .header("Date", "Tue, 10 Mar 2026 19:00:00 GMT"));
    }

    @ParameterizedTest
    @MethodSource("waitsOfTwoSeconds")
    void retryAfterHoldsBackEveryWindowUntilTheStatedTime(Fault throttled) throws Exception {
        journal.add("A", "03-01", 1).add("B", "03-03", 2).add("C", "03-04", 3);
        journal.set("scan.window-size", "1 d", "http.max-concurrent-requests", "2");
        journal.tenant.faults().next(Fault.none(), throttled);

        // The third request was already out. Its success makes room, but must not end the wait.
        source.start(journal);
        source.pass(1999);
        assertThat(journal.windows()).hasSize(3);
        assertThat(source.takeRows()).containsExactly("A", "B");

        source.pass(1);
        assertThat(journal.windows().get(3)).isEqualTo(journal.windows().get(1));
        assertThat(source.takeRows()).containsExactly("C");
    }

    static List<Fault> failuresThatNameNoTime() {
        return List.of(Fault.tooManyRequests("later"), Fault.emptyBody());
    }

    @ParameterizedTest
    @MethodSource("failuresThatNameNoTime")
    void theBackOffDoublesUpToItsLimitUntilRetriesRunOut(Fault fault) throws Exception {
        journal.set("http.max-retry-backoff", "4 s", "http.max-retries", "5");
        journal.tenant.faults().always(fault);
        source.start(journal);

        int requests = 1;
        for (long backoff : List.of(1000L, 2000L, 4000L, 4000L)) {
            // Jitter takes up to half of it off.
            source.pass(backoff / 2 - 1);
            assertThat(journal.windows()).hasSize(requests);
            source.pass(backoff / 2 + 1);
            assertThat(journal.windows()).hasSize(++requests);
        }

        assertThat(errorOf(() -> source.pass(4000))).hasMessageContaining("after 6 attempts");
    }

    @Test
    void aWaitOfADayStopsTheRunAtOnce() throws Exception {
        journal.tenant.faults().next(Fault.tooManyRequests("86400"));

        assertThat(errorOf(() -> source.start(journal)))
                .hasMessageContainingAll("86400 s", "'http.max-retry-after'");
        source.pass(Duration.ofDays(1).toMillis());
        assertThat(journal.windows()).hasSize(1);
    }
}
