package io.github.flinkworkday.pipeline.columns;

import io.github.flinkworkday.connector.protocol.raas.ReportSchema;

import org.apache.flink.annotation.Internal;

import java.util.Map;
import java.util.Optional;

/** What a report's XSDs say: its fields if it has one, and the prompts that they list. */
@Internal
public record Xsd(Optional<ReportSchema> fields, Map<String, ReportSchema.PromptKind> prompts) {}
