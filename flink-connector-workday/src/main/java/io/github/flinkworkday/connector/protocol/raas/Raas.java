package io.github.flinkworkday.connector.protocol.raas;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.http.Address;
import io.github.flinkworkday.connector.http.Endpoint;
import io.github.flinkworkday.connector.protocol.Connection;
import io.github.flinkworkday.connector.protocol.Protocol;
import io.github.flinkworkday.connector.row.IdColumns;
import io.github.flinkworkday.connector.row.decoder.ReportFormat;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reports as a Service: a report that an admin has built, at its URL. */
@Internal
public final class Raas implements Protocol {
    private static final long serialVersionUID = 1L;
    private static final String FORMAT = "format";

    /** Parameters of the address that choose the output's form. */
    private static final Set<String> NO_PROMPTS = Set.of(FORMAT, "bom");

    private final ReportUrl url;
    private final ReportFormat format;

    public Raas(Address address) {
        this.url = new ReportUrl(address);
        this.format = ReportFormat.named(url.format());
    }

    @Override
    public Connection connect(Endpoint endpoint) {
        return new RaasConnection(new ReportClient(endpoint), format);
    }

    @Override
    public Map<String, String> pasted() {
        return url.decodedParameters();
    }

    @Override
    public boolean isPrompt(String name) {
        return !NO_PROMPTS.contains(name);
    }

    @Override
    public Map<String, String> fingerprints() {
        Map<String, String> parameters = pasted();
        parameters.remove(FORMAT);
        parameters.replaceAll((name, value) -> url.fingerprintOf(name));
        return parameters;
    }

    @Override
    public Optional<String> tenantName() {
        return url.tenantName();
    }

    @Override
    public Optional<String> tokenUrl() {
        return Optional.ofNullable(url.tokenUrl());
    }

    @Override
    public boolean carriesIds() {
        return format == ReportFormat.XML;
    }

    @Override
    public void requireSendable(Set<String> prompts) {
        if (prompts.contains(FORMAT)) {
            throw Errors.settings("'format' is no prompt.").withRemedy(Remedy.CHOOSE_FORMAT);
        }
    }

    @Override
    public void requireCarried(RowType columns, IdColumns ids) {
        for (RowType.RowField field : columns.getFields()) {
            if (format == ReportFormat.CSV && isGroup(field.getType())) {
                throw Errors.settings(
                                "The column %s is a group, which CSV does not carry.",
                                field.getName())
                        .inColumn(field.getName())
                        .withRemedy(Remedy.USE_JSON_OR_LEAVE_OUT);
            }
        }
        if (!ids.types.isEmpty() && !carriesIds()) {
            throw Errors.settings(
                    "Only XML has the ids of an instance, but the report's URL asks for format=%s. Put format=xml in it.",
                    url.format());
        }
    }

    private static boolean isGroup(LogicalType type) {
        return type instanceof ArrayType
                ? isGroup(((ArrayType) type).getElementType())
                : type instanceof RowType
                        && !((RowType) type).getFieldNames().contains("descriptor");
    }
}
