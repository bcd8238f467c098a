package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;

/** The forms in which Workday sends a report. */
public enum Format {
    JSON("json", "application/json; charset=UTF-8"),
    XML("xml", "text/xml; charset=UTF-8"),
    SIMPLE_XML("simplexml", "text/xml; charset=UTF-8"),
    CSV("csv", "text/csv; charset=UTF-8");

    final String parameter;
    final String contentType;

    Format(String parameter, String contentType) {
        this.parameter = parameter;
        this.contentType = contentType;
    }

    /** The query that asks for this format. XML is what Workday sends unasked. */
    String query() {
        return this == XML ? "" : "?format=" + parameter;
    }

    static Format requested(@Nullable String parameter) {
        if (parameter == null) {
            return XML;
        }
        for (Format format : values()) {
            if (format.parameter.equals(parameter)) {
                return format;
            }
        }
        throw Refusal.validation("Invalid format '" + parameter + "'.");
    }
}
