package io.github.flinkworkday.lakehouse.iceberg;

import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Creates an empty table, since some catalogs take no rows with a new one. Catalogs do not publish
 * their rules, and these contradict each other, so a request that is refused as malformed is
 * followed by another:
 *
 * <ol>
 *   <li>with a location below the namespace's, which Glue needs and S3 Tables refuses;
 *   <li>without the properties that only tune, some of which Unity Catalog prohibits;
 *   <li>under the table's next name, if it has one.
 * </ol>
 */
final class NewTable {
    private static final Map<String, String> NEEDED =
            Map.of(IcebergCatalog.CREATED, "true", TableProperties.FORMAT_VERSION, "2");

    /** These keep the metadata of a table with many small commits small. */
    private static final Map<String, String> TUNING =
            Map.of(
                    TableProperties.MANIFEST_MIN_MERGE_COUNT, "8",
                    TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
                    TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "10");

    private record Request(
            TableIdentifier name, @Nullable String location, Map<String, String> properties) {}

    private final Catalog catalog;
    private final Namespace namespace;

    NewTable(Catalog catalog, Namespace namespace) {
        this.catalog = catalog;
        this.namespace = namespace;
    }

    /** Returns false if the namespace was there, or a rival has just made it. */
    boolean createNamespace() {
        if (!(catalog instanceof SupportsNamespaces namespaces)
                || namespaces.namespaceExists(namespace)) {
            return false;
        }
        try {
            namespaces.createNamespace(namespace);
            return true;
        } catch (RuntimeException e) {
            if (!namespaces.namespaceExists(namespace)) {
                throw e;
            }
            return false;
        }
    }

    /**
     * Creates the table under the first of the names that the catalog takes, or finds a rival's.
     */
    Table create(List<TableIdentifier> names, Schema columns) {
        Optional<String> folder = folderOfNamespace();
        Set<String> refusals = new LinkedHashSet<>();
        for (Request request : requests(names, folder)) {
            try {
                return send(request, columns);
            } catch (RuntimeException e) {
                if (!isMalformed(e)) {
                    throw e;
                }
                refusals.add(String.valueOf(e.getMessage()));
            }
        }
        String reasons = String.join(" ", refusals);
        String advice =
                folder.isEmpty() && reasons.matches("(?is).*location.*")
                        ? " Give the namespace %s a location; in Glue that is the database's."
                                .formatted(namespace)
                        : "";
        throw new BadRequestException(
                "It creates no table in %s. %s%s", namespace, reasons, advice);
    }

    /** Whether the catalog answered 400, which the library reports in two ways. */
    static boolean isMalformed(RuntimeException failure) {
        return failure instanceof BadRequestException
                || failure instanceof IllegalArgumentException;
    }

    private static List<Request> requests(List<TableIdentifier> names, Optional<String> folder) {
        Map<String, String> tuned = new HashMap<>(NEEDED);
        tuned.putAll(TUNING);
        List<Request> requests = new ArrayList<>();
        for (TableIdentifier name : names) {
            for (Map<String, String> properties : List.of(tuned, NEEDED)) {
                requests.add(new Request(name, null, properties));
                folder.map(above -> new Request(name, above + "/" + name.name(), properties))
                        .ifPresent(requests::add);
            }
        }
        return requests;
    }

    private Table send(Request request, Schema columns) {
        try {
            return catalog.buildTable(request.name(), columns)
                    .withLocation(request.location())
                    .withProperties(request.properties())
                    .create();
        } catch (RuntimeException e) {
            if (!exists(request.name())) {
                throw e;
            }
            return catalog.loadTable(request.name());
        }
    }

    private boolean exists(TableIdentifier name) {
        try {
            return catalog.tableExists(name);
        } catch (RuntimeException unanswered) {
            // The refusal of the creation says more.
            return false;
        }
    }

    private Optional<String> folderOfNamespace() {
        if (!(catalog instanceof SupportsNamespaces namespaces)) {
            return Optional.empty();
        }
        Map<String, String> properties = namespaces.loadNamespaceMetadata(namespace);
        return Stream.of("location", "locationUri")
                .map(properties::get)
                .filter(Objects::nonNull)
                .filter(location -> !location.isBlank())
                .map(location -> location.replaceAll("/+$", ""))
                .findFirst();
    }
}
