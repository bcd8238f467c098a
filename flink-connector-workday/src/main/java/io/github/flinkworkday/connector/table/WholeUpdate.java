package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.budget.Attempts;
import io.github.flinkworkday.connector.driver.UpdateDriver;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.protocol.Blocking;
import io.github.flinkworkday.connector.protocol.Connection;
import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.response.ResponseReader;
import io.github.flinkworkday.connector.response.SchemaCheck;
import io.github.flinkworkday.connector.response.SpooledResponse;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.CursorState;
import io.github.flinkworkday.connector.update.Update;
import io.github.flinkworkday.connector.update.UpdateSequence;
import io.github.flinkworkday.connector.update.Window;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

import static java.util.Objects.requireNonNull;

/**
 * Makes a table's one update outside any source, a request at a time and with all of a source's
 * checks.
 */
final class WholeUpdate {
    private static final Logger LOG = LoggerFactory.getLogger(WholeUpdate.class);

    private final ReportTable table;
    private final Clock calendar;
    private final UpdateDriver driver;
    private final ResponseReader reader;
    private final SchemaCheck schema;
    private final Map<String, ReportRow> winners = new HashMap<>();
    private final Map<String, ReportRow> contradictions = new HashMap<>();
    private String secretFingerprint = "";

    private WholeUpdate(ReportTable table, Clock calendar, Connection connection) {
        this.table = table;
        this.calendar = calendar;
        this.driver =
                new UpdateDriver(table.limitedTo(1, table.millisBetweenRequests), new Random());
        this.reader = new ResponseReader(table, connection);
        this.schema = new SchemaCheck(table, connection);
    }

    /** The winning version of each key. An interrupt ends the wait. */
    static Map<String, ReportRow> rowsByKey(ReportTable table, Clock calendar) {
        return Blocking.call(
                table.protocol,
                table.endpoint,
                connection -> withoutContradictions(table, calendar, connection));
    }

    /**
     * A row that is edited between two requests looks like two rows with one key, but not in a
     * second read too.
     */
    private static Map<String, ReportRow> withoutContradictions(
            ReportTable table, Clock calendar, Connection connection) {
        WholeUpdate first = new WholeUpdate(table, calendar, connection);
        first.read();
        if (first.contradictions.isEmpty()) {
            return first.winners;
        }
        first.winners.clear();
        WholeUpdate second = new WholeUpdate(table, calendar, connection);
        second.read();
        for (ReportRow row : second.contradictions.values()) {
            if (first.contradictions.containsKey(row.key())) {
                throw SpooledResponse.duplicateKey(row, table.layout);
            }
        }
        return second.winners;
    }

    private void read() {
        UpdateSequence updates =
                new UpdateSequence(table.shape, 1, table.schedule, CursorState.FRESH, 0);
        Update update = requireNonNull(updates.running(calendar.instant(), 0));
        driver.begin(update);
        while (!update.isComplete(calendar.instant())) {
            long millis = System.currentTimeMillis();
            Attempts.pause(
                    Duration.ofMillis(Math.max(millis, driver.dueAt(calendar.instant())) - millis));
            Window window = driver.take(System.currentTimeMillis());
            try {
                attempt(window);
            } catch (RequestFailure failure) {
                driver.failed(window, failure, System.currentTimeMillis());
                LOG.warn(
                        "{} of {}: {}. Asking again.",
                        driver.requestFor(window).label,
                        table.endpoint.address,
                        failure.getMessage());
            }
        }
    }

    private void attempt(Window window) throws RequestFailure {
        schema.beforeRequest(System.currentTimeMillis());
        try (SpooledResponse response =
                reader.rows(driver.requestFor(window), 0, secretFingerprint, table.newTraffic())) {
            schema.beforeEmitting(response.fields(), driver.evidence());
            secretFingerprint = response.secretFingerprint;
            for (ReportRow row = response.next(); row != null; row = response.next()) {
                winners.merge(row.key(), row, this::winner);
            }
            driver.read(window, response.result(), response.fields(), response.badRows());
        }
    }

    private ReportRow winner(ReportRow earlier, ReportRow later) {
        if (table.refusesContradictions() && later.contradicts(earlier)) {
            contradictions.put(later.key(), later);
        }
        return later.compareSequence(earlier) < 0 ? earlier : later;
    }
}
