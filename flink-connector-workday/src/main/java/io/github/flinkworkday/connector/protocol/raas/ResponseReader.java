package io.github.flinkworkday.connector.protocol.raas;

import io.github.flinkworkday.connector.error.BadDocumentException;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.http.Body;
import io.github.flinkworkday.connector.http.Endpoint;
import io.github.flinkworkday.connector.http.ReportClient;
import io.github.flinkworkday.connector.protocol.SpooledResponse;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.row.IdColumns;
import io.github.flinkworkday.connector.row.SeparateFields;
import io.github.flinkworkday.connector.row.decoder.ReportFormat;
import io.github.flinkworkday.connector.row.packing.FieldSurvey;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.WindowRequest;

import org.apache.flink.annotation.Internal;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Makes one attempt at a window or a schema. Safe for several threads.
 *
 * <p>A field whose name differs from a column's only in letter case fills that column, unless the
 * report has both. A response in which one of them is empty can't show that, so the schema is
 * asked.
 */
@Internal
public final class ResponseReader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ResponseReader.class);

    /** What an attempt has cost, whether or not it failed. */
    public static final class Traffic {
        public final AtomicLong bytes = new AtomicLong();
        private final AtomicInteger requests = new AtomicInteger();

        public int requests() {
            return requests.get();
        }
    }

    private final Endpoint endpoint;
    private final ReportClient client;
    private final SeparateFields separate = new SeparateFields();
    private final Set<String> checkedStandIns = ConcurrentHashMap.newKeySet();

    public ResponseReader(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.client = new ReportClient(endpoint);
    }

    /**
     * The caller closes the response.
     *
     * @param secretFingerprint of the secret that earlier rows were hashed with, or empty
     */
    public SpooledResponse rows(
            ReportTable table,
            WindowRequest request,
            long update,
            String secretFingerprint,
            Traffic traffic)
            throws RequestFailure {
        CsvSizes csvSizes = new CsvSizes();
        while (true) {
            SpooledResponse response =
                    new SpooledResponse(
                            table, request, update, System.currentTimeMillis(), separate);
            boolean filled = false;
            try {
                if (!secretFingerprint.isEmpty()
                        && !secretFingerprint.equals(response.secretFingerprint)) {
                    throw Errors.settings(
                                    "'hash-secret' is not the one that earlier rows were hashed with, so equal values would no longer match.")
                            .withRemedy(Remedy.RESTORE_HASH_SECRET);
                }
                filled = fill(response, request.prompts, csvSizes, traffic);
                if (filled) {
                    return response;
                }
            } finally {
                if (!filled) {
                    response.close();
                }
            }
        }
    }

    /** The fields that any row of one response has. */
    public FieldTree fields(Map<String, String> prompts, IdColumns ids, Traffic traffic)
            throws RequestFailure {
        return client.readReport(
                prompts,
                traffic.requests::incrementAndGet,
                body -> {
                    FieldTree fields = new FieldTree();
                    format().read(body, body.hasMarkedEnd(), new FieldSurvey(fields, ids));
                    return fields;
                });
    }

    /**
     * The report's XSD, or nothing if the server refuses it or sends something else. An outage is a
     * failure, or a passing fault would turn typed columns into text.
     */
    public Optional<ReportSchema> schema(ReportFormat format, Traffic traffic)
            throws RequestFailure {
        try {
            return client.readSchema(
                    format == ReportFormat.XML,
                    traffic.requests::incrementAndGet,
                    ResponseReader::schemaIn);
        } catch (WorkdayException e) {
            if (e.getKind() != WorkdayException.Kind.REPORT) {
                throw e;
            }
            return Optional.empty();
        }
    }

    @Override
    public void close() {
        client.close();
    }

    /**
     * Returns false if the response must be read again: because it is CSV that no other read
     * confirms, or a field filled a column that belongs to one of the same name in other letter
     * case.
     */
    private boolean fill(
            SpooledResponse response,
            Map<String, String> prompts,
            CsvSizes csvSizes,
            Traffic traffic)
            throws RequestFailure {
        Optional<WorkdayException> misfit =
                client.readReport(
                        prompts,
                        traffic.requests::incrementAndGet,
                        body -> decode(body, response, csvSizes, traffic));
        if ((format() == ReportFormat.CSV && !csvSizes.confirmLast())
                || !areTheirColumns(response.standIns(), traffic)) {
            return false;
        }
        if (misfit.isPresent()) {
            throw misfit.get();
        }
        return true;
    }

    /** Returns what is wrong with a row, which counts only if the response does. */
    private Optional<WorkdayException> decode(
            Body body, SpooledResponse response, CsvSizes csvSizes, Traffic traffic)
            throws IOException {
        Optional<WorkdayException> misfit = Optional.empty();
        try {
            try {
                response.fill(body, body.hasMarkedEnd());
            } catch (WorkdayException e) {
                misfit = Optional.of(e);
            }
            if (format() == ReportFormat.CSV) {
                csvSizes.add(body.measure());
            }
            return misfit;
        } finally {
            traffic.bytes.addAndGet(body.bytesReceived());
        }
    }

    private boolean areTheirColumns(Set<String> standIns, Traffic traffic) throws RequestFailure {
        if (standIns.stream().noneMatch(separate::contains)
                && !checkedStandIns.containsAll(standIns)) {
            schema(format(), traffic)
                    .ifPresent(schema -> separate.addTwinsIn(schema.columns(format())));
            for (String field : standIns) {
                if (checkedStandIns.add(field) && !separate.contains(field)) {
                    LOG.info(
                            "{}: the field {} fills the column whose name differs only in letter case.",
                            endpoint.url,
                            field);
                }
            }
        }
        return standIns.stream().noneMatch(separate::contains);
    }

    public ReportFormat format() {
        return ReportFormat.named(endpoint.url.format());
    }

    private static Optional<ReportSchema> schemaIn(Body body) throws IOException {
        try {
            return Optional.of(ReportSchema.read(body));
        } catch (BadDocumentException e) {
            if (e.flaw != BadDocumentException.Flaw.FOREIGN || body.wireFailure() != null) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
