package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.simulator.Fault;

import org.apache.flink.api.common.JobID;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.CollectionUtil;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import java.time.Instant;

import static io.github.flinkworkday.connector.testing.Journal.row;
import static org.assertj.core.api.Assertions.assertThat;

/** The table has no key, which would absorb the rows of a broken answer. */
class BrokenAnswersITCase {
    private static final Fault[] BROKEN = {
        Fault.maintenancePage(200),
        Fault.emptyBody(),
        Fault.status(200).body("application/json", "{\"error\":\"busy\"}"),
        Fault.status(503),
        Fault.cutBetweenRows().afterRows(2),
        Fault.cutBetweenRows().afterRows(2).cleanly(),
        Fault.cutMidRow().afterRows(2)
    };

    @RegisterExtension
    final Journal journal =
            new Journal()
                    .set("cursor.initial-offset", "2026-03-09")
                    .set("http.max-retries", "" + BROKEN.length, "http.max-retry-backoff", "1 ms");

    @Test
    void emitNothingAndLeaveTheMarkUntilAWholeOneComes() throws Exception {
        // Long enough for the decoder to have begun on the rows when the body breaks off.
        String memo = "x".repeat(100_000);
        journal.report.add(
                row("A", "03-09", 1).with("Memo", memo),
                row("B", "03-10", 2).with("Memo", memo),
                row("C", "03-10", 3));
        journal.tenant.gzip(false).faults().next(BROKEN).next(Fault.stallBeforeHeaders());
        TableEnvironment tables = Cluster.streaming(2);
        tables.executeSql(journal.ddl(Journal.COLUMNS));
        TableResult result = tables.executeSql("SELECT * FROM journal");

        try (CloseableIterator<Row> rows = result.collect()) {
            journal.tenant.faults().awaitStalled(1);
            assertThat(mark(result.getJobClient().orElseThrow().getJobID()))
                    .isEqualTo("2026-03-09T07:00:00Z");
            journal.tenant.faults().release();

            assertThat(CollectionUtil.iteratorToList(rows).stream().map(Journal::text))
                    .containsExactlyInAnyOrder("A 03-09 1", "B 03-10 2", "C 03-10 3");
        }
        assertThat(journal.windows()).hasSize(BROKEN.length + 1).containsOnly("03-09..03-10");
    }

    private static Instant mark(JobID job) {
        Gauge<?> gauge =
                (Gauge<?>) Cluster.METRICS.findMetric(job, "workday\\.mark$").orElseThrow();
        return Instant.ofEpochMilli((Long) gauge.getValue());
    }
}
