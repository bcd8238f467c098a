package io.github.flinkworkday.pipeline.file;

import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.pipeline.error.Wording;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads the reports out of an assembled bundle. */
final class BundleReports {
    private final Section bundle;
    private final Section target;
    private final Path folder;
    private final Set<String> passedOver;

    /** The entries that a report has chosen, such as {@code warehouses.main}. */
    private final Set<String> chosen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    BundleReports(Bundle.Assembled assembled, Path folder, Set<String> passedOver) {
        this.bundle = assembled.whole();
        this.target = assembled.target();
        this.folder = folder;
        this.passedOver = passedOver;
    }

    List<Report> reports() {
        List<Report> reports = new ArrayList<>();
        Section resources = bundle.get("resources").expect(Keys.RESOURCES, passedOver);
        for (Section pipeline : resources.get("pipelines").members()) {
            if (isForAnotherSource(pipeline)) {
                passedOver.add("the pipeline " + pipeline.name() + " (no Workday report)");
                continue;
            }
            Section ingestion =
                    pipeline.expect(Keys.PIPELINE, passedOver)
                            .get("ingestion_definition")
                            .expect(Keys.INGESTION, passedOver);
            List<Section> objects = ingestion.get("objects").items();
            if (objects.isEmpty()) {
                throw pipeline.error(
                        "The pipeline %s lists no report under ingestion_definition.objects.",
                        pipeline.name());
            }
            for (Section object : objects) {
                Section report =
                        object.expect(Keys.OBJECT, passedOver)
                                .get("report")
                                .expect(Keys.REPORT, passedOver);
                reports.add(report(pipeline, ingestion, report));
            }
        }
        if (reports.isEmpty()) {
            throw bundle.error(
                    "There is no Workday report under resources.pipelines."
                            + " 'flink-workday describe URL --pipeline' writes a file to start from.");
        }
        refuseUnused(target.get("connections"));
        refuseUnused(target.get("warehouses"));
        return reports;
    }

    /** A misspelt key must not make a Workday pipeline look like one of these. */
    private static boolean isForAnotherSource(Section pipeline) {
        Section ingestion = pipeline.get("ingestion_definition");
        if (!ingestion.isPresent()) {
            return pipeline.get("libraries").isPresent()
                    || pipeline.get("gateway_definition").isPresent();
        }
        List<Section> objects = ingestion.get("objects").items();
        return !objects.isEmpty() && objects.stream().allMatch(BundleReports::isTableOrSchema);
    }

    private static boolean isTableOrSchema(Section object) {
        return !object.get("report").isPresent()
                && object.get("table").or(object.get("schema")).isMapping();
    }

    private Report report(Section pipeline, Section ingestion, Section report) {
        Section own =
                report.get("table_configuration").expect(Keys.TABLE_CONFIGURATION, passedOver);
        Section shared =
                ingestion.get("table_configuration").expect(Keys.TABLE_CONFIGURATION, passedOver);
        Function<String, Section> setting = key -> own.get(key).or(shared.get(key));
        Section prompts =
                setting.apply("workday_report_parameters")
                        .expect(Keys.REPORT_PARAMETERS, passedOver);

        String url = report.get("source_url").word();
        String connection = ingestion.get("connection_name").optionalWord().orElse("");
        Map<String, Setting> ofConnection =
                entry("connections", connection).map(Section::options).orElse(Map.of());
        Map<String, Setting> options = report.get("options").options();
        Section catalogKey = report.get("destination_catalog").or(pipeline.get("catalog"));
        String catalog = catalogKey.optionalWord().orElse("");
        Section schemaKey = report.get("destination_schema");
        String schema = schemaKey.isPresent() ? schemaKey.word() : defaultSchema(pipeline, report);
        Optional<String> named = report.get("destination_table").optionalWord();
        String table = named.orElseGet(() -> defaultTable(url, options, ofConnection));

        return new Report(
                report.place(),
                url,
                new Report.QualifiedName(catalog, schema, table),
                entry("warehouses", catalog).map(this::warehouse).orElse(null),
                table(setting, prompts),
                parameters(prompts),
                ofConnection,
                options);
    }

    private static String defaultTable(
            String url, Map<String, Setting> own, Map<String, Setting> ofConnection) {
        String naming =
                Stream.of(own, ofConnection)
                        .flatMap(options -> options.entrySet().stream())
                        .filter(option -> option.getKey().equalsIgnoreCase("columns.naming"))
                        .map(option -> option.getValue().value().strip())
                        .findFirst()
                        .orElse("");
        boolean snakeCase = naming.equalsIgnoreCase("snake_case");
        return snakeCase ? ReportNames.snakeCase(ReportNames.of(url)) : ReportNames.of(url);
    }

    /**
     * A pipeline's schema that the bundle itself defines stands for that resource, whose name may
     * get a prefix.
     */
    private String defaultSchema(Section pipeline, Section report) {
        Section setting =
                report.get("destination_schema")
                        .or(pipeline.get("schema"))
                        .or(pipeline.get("target"));
        String name = setting.word();
        for (Section schema : bundle.get("resources").get("schemas").members()) {
            if (schema.isMapping()
                    && schema.get("name").says(name)
                    && pipeline.get("catalog")
                            .optionalWord()
                            .filter(schema.get("catalog_name")::says)
                            .isPresent()) {
                return setting.referringTo("resources.schemas." + schema.name() + ".name").word();
            }
        }
        return name;
    }

    /** A near miss is refused: falling back would use another account or another warehouse. */
    private Optional<Section> entry(String table, String name) {
        Section entries = bundle.get(table);
        List<String> names = entries.memberNames();
        Optional<Section> found = entries.member(name);
        if (found.isEmpty() && !names.isEmpty()) {
            String key = table.equals("connections") ? "connection_name" : "destination_catalog";
            if (name.isEmpty()) {
                throw entries.error("A report has no %s to choose among these %s.", key, table);
            }
            throw entries.error(
                    "%s has no entry for the %s %s.%s",
                    table, key, name, Wording.hint(name, names));
        }
        found.ifPresent(entry -> chosen.add(table + "." + entry.name()));
        return found;
    }

    /** Under a misspelt name a target overrides nothing, and would run on another's warehouse. */
    private void refuseUnused(Section overrides) {
        if (!overrides.isMapping()) {
            return;
        }
        for (Section entry : overrides.members()) {
            String path = overrides.name() + "." + entry.name();
            if (!chosen.contains(path)) {
                throw entry.error(
                        "No report uses %s of the target %s.%s",
                        path, target.name(), Wording.hint(path, chosen));
            }
        }
    }

    private Report.WarehouseEntry warehouse(Section entry) {
        if (!entry.isMapping()) {
            return new Report.WarehouseEntry(
                    entry.place(), new Address(entry.word(), folder, null, null));
        }
        Section url = entry.expect(Keys.WAREHOUSE, passedOver).get("url");
        Section type = entry.get("type");
        Map<String, String> properties = new HashMap<>();
        entry.get("properties")
                .options()
                .forEach((key, setting) -> properties.put(key, setting.value()));
        String location =
                type.isPresent() ? type.word() + ":" + url.optionalWord().orElse("") : url.word();
        Address address =
                new Address(
                        location,
                        folder,
                        entry.get("username").optionalText().map(String::strip).orElse(null),
                        entry.get("password").optionalText().orElse(null),
                        properties);
        if (type.isPresent() && !List.of("iceberg", "delta").contains(type.word())) {
            throw type.error("type must be iceberg or delta. A database needs only its url.");
        } else if (!properties.isEmpty() && !address.isLake()) {
            throw entry.get("properties")
                    .error(
                            "properties are for type: iceberg or delta. A database takes its settings in its url.");
        } else if (address.isLake() && (address.username != null || address.password != null)) {
            throw entry.error(
                    "A lake signs in with its properties, not with username and password.");
        }
        return new Report.WarehouseEntry(entry.place(), address);
    }

    private static Report.TableSettings table(Function<String, Section> setting, Section prompts) {
        List<String> key = setting.apply("primary_keys").names();
        List<String> included = setting.apply("include_columns").names();
        List<String> excluded = setting.apply("exclude_columns").names();
        if (!included.isEmpty() && !excluded.isEmpty()) {
            throw setting.apply("exclude_columns")
                    .error("Use include_columns or exclude_columns, not both.");
        }
        Section scd = setting.apply("scd_type");
        boolean history = keepsHistory(scd);
        if (history && key.isEmpty()) {
            throw scd.error(
                    "SCD_TYPE_2 needs primary_keys, to tell which rows are versions of one another.");
        }
        Section filter = setting.apply("row_filter");
        return new Report.TableSettings(
                key,
                setting.apply("sequence_by").names(),
                included,
                excluded,
                filter.optionalWord().map(text -> new Setting(text, filter.place())).orElse(null),
                history,
                prompts.get("incremental").optionalBoolean().orElse(null));
    }

    private static boolean keepsHistory(Section scd) {
        String type = scd.optionalWord().orElse("1");
        return switch (Yaml.canonical(type)) {
            case "scd_type_1", "1" -> false;
            case "scd_type_2", "2" -> true;
            default -> throw scd.error("scd_type must be SCD_TYPE_1 or SCD_TYPE_2, not %s.", type);
        };
    }

    private Map<String, Setting> parameters(Section prompts) {
        Map<String, Setting> parameters = new LinkedHashMap<>();
        for (Section prompt : prompts.get("parameters").members()) {
            parameters.put(
                    prompt.name().strip(),
                    new Setting(valueOf(prompt, prompt.name()), prompt.place()));
        }
        for (Section pair : prompts.get("report_parameters").items()) {
            String prompt = pair.expect(Keys.KEY_AND_VALUE, passedOver).get("key").word();
            String value = valueOf(pair.get("value"), prompt);
            // The older form writes expressions without braces.
            boolean bare =
                    value.matches(
                            "(?is)\\s*(current_offset|current_date|current_timestamp|timestamp|date|date_sub|coalesce)\\s*\\(.*");
            if (parameters.put(
                            prompt, new Setting(bare ? "{ " + value + " }" : value, pair.place()))
                    != null) {
                throw pair.error("The prompt %s is set twice.", prompt);
            }
        }
        return parameters;
    }

    private static String valueOf(Section value, String prompt) {
        return value.optionalText()
                .orElseThrow(() -> value.error("The prompt %s has no value.", prompt))
                .strip();
    }
}
