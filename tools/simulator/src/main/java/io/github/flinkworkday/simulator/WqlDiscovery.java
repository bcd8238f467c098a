package io.github.flinkworkday.simulator;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Answers one request under {@code /dataSources}: what the tenant has, and with which fields. */
record WqlDiscovery(Wql wql, Incoming request) {
    private static final Pattern PATH =
            Pattern.compile("/dataSources(?:/(\\w+)(?:/(fields|dataSourceFilters)(?:/(\\w+))?)?)?");
    private static final int MOST_ITEMS_A_PAGE = 100;

    Map<String, Object> answer(String resource) {
        Matcher path = PATH.matcher(resource);
        if (!path.matches()) {
            throw notFound();
        }
        if (!request.method().equals("GET")) {
            throw new Refusal(405, "Discovery is read with GET.");
        }
        if (path.group(1) == null) {
            return page(wql.sources(), DataSource::alias, WqlDiscovery::summary);
        }
        DataSource source = withId(wql.sources(), DataSource::alias, path.group(1));
        Definition definition = source.report().definition();
        if (path.group(2) == null) {
            return details(source, definition);
        }
        String id = path.group(3);
        if (path.group(2).equals("dataSourceFilters")) {
            List<String> filters = List.copyOf(source.filters().keySet());
            return id == null
                    ? page(filters, alias -> alias, WqlDiscovery::filter)
                    : filter(withId(filters, alias -> alias, id));
        }
        if (definition.layout().has(Quirk.NO_SCHEMA)) {
            throw notFound();
        }
        List<WqlField> fields = source.fields(definition);
        return id == null
                ? page(fields, WqlField::alias, field -> summary(source, field))
                : details(source, withId(fields, WqlField::alias, id));
    }

    /** {@code alias} matches a prefix, and {@code searchString} any part in any letter case. */
    private <T> Map<String, Object> page(
            List<T> items, Function<T, String> aliasOf, Function<T, Map<String, Object>> describe) {
        String prefix = parameter("alias");
        String part = parameter("searchString").toLowerCase(Locale.ROOT);
        List<T> matching =
                items.stream()
                        .filter(item -> aliasOf.apply(item).startsWith(prefix))
                        .filter(item -> aliasOf.apply(item).toLowerCase(Locale.ROOT).contains(part))
                        .toList();
        Map<String, Object> page = new LinkedHashMap<>();
        page.put("total", matching.size());
        page.put(
                "data",
                Paging.of(request, MOST_ITEMS_A_PAGE).cut(matching).stream()
                        .map(describe)
                        .toList());
        return page;
    }

    private String parameter(String name) {
        return request.parameters().getOrDefault(name, List.of("")).get(0);
    }

    private static <T> T withId(List<T> items, Function<T, String> aliasOf, String id) {
        return items.stream()
                .filter(item -> Instance.of(aliasOf.apply(item)).wid().equals(id))
                .findFirst()
                .orElseThrow(WqlDiscovery::notFound);
    }

    private static Map<String, Object> summary(DataSource source) {
        Map<String, Object> item = item(source.alias());
        item.put("description", "The rows of " + label(source.alias()) + ".");
        item.put("dataSourceIndexType", "Standard");
        item.put("primaryBusinessObject", businessObject(source.alias()));
        return item;
    }

    private static Map<String, Object> details(DataSource source, Definition definition) {
        Map<String, Object> item = summary(source);
        item.put("supportsEffectiveDate", definition.effectiveDated());
        item.put("supportsEntryDate", definition.entryDated());
        item.put("filterIsRequired", source.isFilterRequired());
        item.put("requiredParameters", parameters(definition, Prompt::isRequired));
        item.put("optionalParameters", parameters(definition, prompt -> !prompt.isRequired()));
        item.put(
                "dataSourceFilters",
                source.filters().keySet().stream().map(WqlDiscovery::filter).toList());
        return item;
    }

    private static List<Map<String, Object>> parameters(
            Definition definition, Predicate<Prompt> which) {
        return definition.parameters().stream()
                .filter(which)
                .map(prompt -> parameter(prompt.declared(definition.layout().columns())))
                .toList();
    }

    private static Map<String, Object> parameter(Column declared) {
        Map<String, Object> parameter = new LinkedHashMap<>();
        parameter.put("alias", declared.name());
        parameter.put("label", label(declared.name()));
        // Workday's list of types for parameters has none for a date-time.
        parameter.put(
                "type",
                switch (declared.type()) {
                    case DATE_TIME -> "Date";
                    case MULTI_INSTANCE -> "Multi Instance";
                    default -> typeName(declared);
                });
        return parameter;
    }

    private static Map<String, Object> filter(String alias) {
        Map<String, Object> item = item(alias);
        item.put("description", "Keeps " + label(alias) + ".");
        return item;
    }

    private static Map<String, Object> summary(DataSource source, WqlField field) {
        Map<String, Object> item = item(field.alias());
        item.put("type", source.listedType(field.alias()).orElse(typeName(field.column())));
        if (field.holdsInstances()) {
            item.put("relatedBusinessObject", businessObject(field.alias()));
        }
        return item;
    }

    private static Map<String, Object> details(DataSource source, WqlField field) {
        Map<String, Object> item = summary(source, field);
        item.put(
                "relatedFields",
                field.related().stream().map(related -> summary(source, related)).toList());
        return item;
    }

    private static String typeName(Column column) {
        return switch (column.type()) {
            case TEXT -> "Text";
            case RICH_TEXT -> "Rich Text";
            case DECIMAL -> "Numeric";
            case BOOLEAN -> "Boolean";
            case DATE -> "Date";
            case DATE_TIME -> "Date Time";
            case MONEY -> "Currency";
            case INSTANCE -> "Single instance";
            case MULTI_INSTANCE, GROUP -> "Multi instance";
        };
    }

    private static Map<String, Object> item(String alias) {
        Map<String, Object> item = businessObject(alias);
        item.put("alias", alias);
        return item;
    }

    private static Map<String, Object> businessObject(String alias) {
        Map<String, Object> object = new LinkedHashMap<>();
        object.put("id", Instance.of(alias).wid());
        object.put("descriptor", label(alias));
        return object;
    }

    /** {@code All Workers} for {@code allWorkers}. */
    private static String label(String alias) {
        String words = alias.replace('_', ' ').replaceAll("(?<=\\p{Ll})(?=\\p{Lu})", " ");
        return words.substring(0, 1).toUpperCase(Locale.ROOT) + words.substring(1);
    }

    private static Refusal notFound() {
        return new Refusal(404, "There is no such resource.");
    }
}
