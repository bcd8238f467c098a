package io.github.flinkworkday.connector.protocol.raas;

import io.github.flinkworkday.connector.error.BadDocumentException;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.http.Body;
import io.github.flinkworkday.connector.protocol.Connection;
import io.github.flinkworkday.connector.protocol.SourceSchema;
import io.github.flinkworkday.connector.protocol.SourceSchema.PromptKind;
import io.github.flinkworkday.connector.protocol.Traffic;
import io.github.flinkworkday.connector.row.IdColumns;
import io.github.flinkworkday.connector.row.decoder.ReportFormat;
import io.github.flinkworkday.connector.row.packing.Entries;

import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A window is one response, and a schema is one of the report's two XSDs. */
final class RaasConnection implements Connection {
    /** A cut can't take a response past a limit, so another read would only cost as much again. */
    private static final Set<Remedy> OF_LIMITS =
            EnumSet.of(Remedy.CHECK_URL, Remedy.LEAVE_OUT_LARGEST);

    private final ReportClient client;
    private final ReportFormat format;

    RaasConnection(ReportClient client, ReportFormat format) {
        this.client = client;
        this.format = format;
    }

    @Override
    public Optional<SourceSchema> describeFields(Traffic traffic) throws RequestFailure {
        return schema(format, traffic);
    }

    /** Only the XSD of XML lists prompts on every tenant, and tells instances from text. */
    @Override
    public Optional<SourceSchema> describePrompts(Traffic traffic) throws RequestFailure {
        return schema(ReportFormat.XML, traffic);
    }

    @Override
    public void read(Map<String, String> prompts, Receiver receiver, Traffic traffic)
            throws RequestFailure {
        CsvSizes sizes = new CsvSizes();
        Optional<WorkdayException> misfit;
        do {
            Entries entries = receiver.begin();
            misfit =
                    client.readReport(
                            prompts,
                            traffic::countRequest,
                            body -> decode(body, entries, sizes, traffic));
        } while ((format == ReportFormat.CSV && !sizes.confirmLast()) || !receiver.accepts());
        if (misfit.isPresent()) {
            throw misfit.get();
        }
    }

    @Override
    public void survey(Map<String, String> prompts, Entries entries, Traffic traffic)
            throws RequestFailure {
        client.readReport(
                prompts,
                traffic::countRequest,
                body -> {
                    format.read(body, body.hasMarkedEnd(), entries);
                    return entries;
                });
    }

    @Override
    public void close() {
        client.close();
    }

    /** Returns what is wrong with a row, which counts only if the response does. */
    private Optional<WorkdayException> decode(
            Body body, Entries entries, CsvSizes sizes, Traffic traffic) throws IOException {
        Optional<WorkdayException> misfit = Optional.empty();
        try {
            try {
                format.read(body, body.hasMarkedEnd(), entries);
            } catch (WorkdayException e) {
                if (OF_LIMITS.contains(e.getRemedy())) {
                    throw e;
                }
                misfit = Optional.of(e);
            }
            if (format == ReportFormat.CSV) {
                sizes.add(body.measure());
            }
            return misfit;
        } finally {
            traffic.countBytes(body.bytesReceived());
        }
    }

    private Optional<SourceSchema> schema(ReportFormat ofFormat, Traffic traffic)
            throws RequestFailure {
        try {
            return client.readSchema(ofFormat, traffic::countRequest, RaasConnection::schemaIn)
                    .map(xsd -> new Described(xsd, ofFormat));
        } catch (WorkdayException e) {
            if (e.getKind() != WorkdayException.Kind.REPORT) {
                throw e;
            }
            return Optional.empty();
        }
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

    /** The XSD of some format, with its columns as the format that is read carries them. */
    private final class Described implements SourceSchema {
        private final ReportSchema xsd;
        private final ReportFormat ofFormat;

        Described(ReportSchema xsd, ReportFormat ofFormat) {
            this.xsd = xsd;
            this.ofFormat = ofFormat;
        }

        @Override
        public RowType columns(IdColumns ids, LogicalType number) {
            return xsd.columns(format, ids, number);
        }

        @Override
        public IdColumns idColumns(List<String> idTypes) {
            return xsd.idColumns(idTypes);
        }

        @Override
        public Map<String, PromptKind> promptTypes() {
            return xsd.promptTypes();
        }

        @Override
        public boolean listsAllPrompts() {
            return ofFormat == ReportFormat.XML;
        }
    }
}
