package io.github.flinkworkday.testing;

import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

import java.util.List;

/**
 * The rules of hosted catalogs, as their documentation and their users' reports have them. None was
 * observed on the service itself.
 */
public enum CatalogVendor {
    PLAIN("") {
        @Override
        void judge(HTTPRequest request) {}
    },
    GLUE("/iceberg") {
        @Override
        void judge(HTTPRequest request) {
            refuseStagedCreation(request);
            refuseIf(
                    request.body() instanceof CreateTableRequest table && table.location() == null,
                    "Location information cannot be null while creating an iceberg table");
            refuseIf(isDrop(request) && purges(request), "Purge is not supported");
        }
    },
    S3_TABLES("/iceberg") {
        @Override
        void judge(HTTPRequest request) {
            refuseStagedCreation(request);
            if (request.body() instanceof CreateTableRequest table) {
                refuseIf(table.location() != null, "Specifying a location is not supported");
                refuseName(table.name());
            } else if (request.body() instanceof CreateNamespaceRequest schema) {
                refuseName(schema.namespace().toString());
            } else if (request.path().contains("/tables/")) {
                refuseName(request.path().replaceFirst(".*/tables/([^/]+).*", "$1"));
            }
            refuseIf(isDrop(request) && !purges(request), "A table is dropped only with purge");
        }

        private void refuseName(String name) {
            refuseIf(!name.matches("[a-z0-9][a-z0-9_]*"), "The specified name is not valid");
        }
    },
    UNITY("/api/2.1/unity-catalog/iceberg-rest") {
        @Override
        void judge(HTTPRequest request) {
            String key = TableProperties.METADATA_PREVIOUS_VERSIONS_MAX;
            boolean setsKey =
                    request.body() instanceof CreateTableRequest table
                            ? table.properties().containsKey(key)
                            : updates(request, MetadataUpdate.SetProperties.class).stream()
                                    .anyMatch(set -> set.updated().containsKey(key));
            refuseIf(setsKey, "Table properties contain prohibited keys: " + key);
            refuseIf(
                    updates(request, MetadataUpdate.AddSnapshot.class).size() > 1,
                    "A commit may add only one snapshot");
            refuseIf(
                    !updates(request, MetadataUpdate.RemoveSnapshots.class).isEmpty(),
                    "Snapshots of a managed table can't be removed");
        }
    },
    SNOWFLAKE("/polaris/api/catalog") {
        @Override
        void judge(HTTPRequest request) {
            refuseStagedCreation(request);
        }
    },
    BIGLAKE("/iceberg/v1/restcatalog") {
        @Override
        void judge(HTTPRequest request) {
            refuseIf(
                    !request.headers().contains("x-goog-user-project"),
                    "The request names no project to bill");
        }

        @Override
        int mostBytesOfMetadata() {
            return 1_000_000;
        }
    };

    /** What the catalog's URI ends with. */
    public final String path;

    CatalogVendor(String path) {
        this.path = path;
    }

    /** Throws an {@link IllegalArgumentException} for a request that is to be answered with 400. */
    abstract void judge(HTTPRequest request);

    int mostBytesOfMetadata() {
        return Integer.MAX_VALUE;
    }

    static void refuseIf(boolean broken, String rule) {
        if (broken) {
            throw new IllegalArgumentException(rule + ".");
        }
    }

    private static void refuseStagedCreation(HTTPRequest request) {
        refuseIf(
                request.body() instanceof CreateTableRequest table && table.stageCreate(),
                "Staged creation is not supported");
    }

    private static boolean isDrop(HTTPRequest request) {
        return request.method() == HTTPRequest.HTTPMethod.DELETE
                && request.path().contains("/tables/");
    }

    private static boolean purges(HTTPRequest request) {
        return Boolean.parseBoolean(request.queryParameters().get("purgeRequested"));
    }

    private static <T> List<T> updates(HTTPRequest request, Class<T> type) {
        return request.body() instanceof UpdateTableRequest commit
                ? commit.updates().stream().filter(type::isInstance).map(type::cast).toList()
                : List.of();
    }
}
