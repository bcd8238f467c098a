package io.github.flinkworkday.pipeline.file;

import io.github.flinkworkday.pipeline.error.Wording;

import org.apache.commons.text.similarity.LevenshteinDistance;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The keys that each part of a bundle may have: those we read, and those that only Databricks
 * needs.
 */
enum Keys {
    FILE(
            "bundle include variables targets environments resources connections warehouses presets",
            "workspace artifacts permissions run_as sync scripts python experimental definitions"),
    VARIABLE("default value description type lookup", ""),
    TARGET(
            "default variables resources bundle connections warehouses mode presets",
            "workspace artifacts permissions run_as sync git cluster_id compute_id"),
    RESOURCES("pipelines", ""),
    PIPELINE(
            "name catalog schema target ingestion_definition",
            "allow_duplicate_names budget_policy_id cascade_on_destroy channel clusters configuration continuous deployment"
                    + " development edition environment event_log gateway_definition id libraries lifecycle notifications parameters"
                    + " permissions photon restart_window root_path run_as serverless serverless_compute_id storage tags trigger usage_policy_id"),
    INGESTION(
            "connection_name objects table_configuration",
            "source_type connector_type ingestion_gateway_id full_refresh_window data_staging_options"
                    + " ingest_from_uc_foreign_catalog netsuite_jar_path source_configurations"),
    OBJECT("report", ""),
    REPORT(
            "source_url destination_catalog destination_schema destination_table table_configuration options",
            ""),
    TABLE_CONFIGURATION(
            "primary_keys sequence_by scd_type include_columns exclude_columns row_filter workday_report_parameters",
            "clustering_columns enable_auto_clustering table_properties auto_full_refresh_policy"
                    + " salesforce_include_formula_fields"),
    REPORT_PARAMETERS("parameters incremental report_parameters", ""),
    KEY_AND_VALUE("key value", ""),
    WAREHOUSE("url username password type properties", "");

    /** Keys of Databricks that would change the data, and so can't be passed over. */
    private static final Map<String, String> REFUSED =
            Map.of(
                    "TABLE_CONFIGURATION source_metadata_column",
                            "is not supported. Remove it; every table has _loaded_at.",
                    "TABLE_CONFIGURATION query_based_connector_config",
                            "is for database sources. Name a report's cursor in sequence_by.",
                    "PIPELINE filters", "is not supported. Choose tables with --table.",
                    "PIPELINE dry_run", "is not supported. Pass --dry-run.",
                    "OBJECT table", "is not a Workday report. Move it to a pipeline of its own.",
                    "OBJECT schema", "is not a Workday report. Move it to a pipeline of its own.");

    private static final int MOST_SLIPS = 3;

    private final List<String> read;
    private final List<String> passedOver;

    Keys(String read, String passedOver) {
        this.read = List.of(read.split(" "));
        this.passedOver = passedOver.isEmpty() ? List.of() : List.of(passedOver.split(" "));
    }

    boolean reads(String key) {
        return read.contains(key);
    }

    boolean passesOver(String key) {
        return this == RESOURCES ? isOtherKindOfResource(key) : passedOver.contains(key);
    }

    /** Databricks keeps adding kinds, so only a slip for one of our own keys is refused. */
    private static boolean isOtherKindOfResource(String key) {
        return LevenshteinDistance.getDefaultInstance().apply(key, "pipelines") > MOST_SLIPS
                && Stream.of(FILE, INGESTION, REPORT).noneMatch(other -> other.reads(key));
    }

    String whyNot(String key, String parent) {
        String refusal = REFUSED.get(name() + " " + key);
        if (refusal != null) {
            return key + " " + refusal;
        }
        String unknown = "Unknown key " + key + " in " + parent + ".";
        for (Keys other :
                List.of(
                        TABLE_CONFIGURATION,
                        REPORT_PARAMETERS,
                        REPORT,
                        INGESTION,
                        RESOURCES,
                        FILE)) {
            if (other.reads(key)) {
                return unknown + " It belongs " + other.home() + ": check the indentation.";
            }
        }
        List<String> all = Stream.concat(read.stream(), passedOver.stream()).toList();
        return unknown + Wording.hint(key, all, read);
    }

    private String home() {
        return switch (this) {
            case FILE -> "at the top level";
            case INGESTION -> "under ingestion_definition";
            case REPORT_PARAMETERS -> "under workday_report_parameters";
            default -> "under " + name().toLowerCase(Locale.ROOT);
        };
    }
}
