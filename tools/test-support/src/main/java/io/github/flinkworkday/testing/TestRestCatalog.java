package io.github.flinkworkday.testing;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.GetNamespaceResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Iceberg's own REST servlet on loopback. It wants an OAuth token or a SigV4 header, whose
 * signature it does not check, and vends the storage's credentials. It can play a vendor.
 */
public final class TestRestCatalog implements AutoCloseable {
    public static final String CLIENT_SECRET = "test-client-secret";
    public static final String TOKEN = "test-bearer-token";

    public final String uri;
    private final Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
    private final JdbcCatalog backend = new JdbcCatalog();
    private final String root;
    private final AtomicInteger requests = new AtomicInteger();
    private volatile Map<String, String> vended;
    private volatile Map<String, String> overrides = Map.of();
    private volatile CatalogVendor vendor = CatalogVendor.PLAIN;
    private volatile String failing = "";
    private volatile int failure;

    /** With its tables in a folder. */
    public TestRestCatalog(Path folder) throws Exception {
        this(
                folder,
                "file://" + folder.resolve("tables"),
                Map.of("io-impl", "io.github.flinkworkday.lakehouse.format.FolderIO"),
                Map.of());
    }

    public TestRestCatalog(Path folder, TestS3 s3) throws Exception {
        this(
                folder,
                s3.newRoot(),
                Map.of("io-impl", "org.apache.iceberg.aws.s3.S3FileIO"),
                s3.properties());
    }

    private TestRestCatalog(
            Path folder, String root, Map<String, String> io, Map<String, String> storage)
            throws Exception {
        this.root = root;
        vended = storage;
        Map<String, String> properties = new HashMap<>(storage);
        properties.putAll(io);
        properties.putAll(
                Map.of(
                        "uri",
                        "jdbc:sqlite:" + folder.resolve("rest.db"),
                        "warehouse",
                        root,
                        "clients",
                        "1",
                        "jdbc.schema-version",
                        "V1"));
        backend.initialize("backend", properties);
        ServletContextHandler context = new ServletContextHandler();
        context.addServlet(new ServletHolder(new Guarded(new Vending())), "/*");
        server.setHandler(context);
        server.start();
        uri = "http://127.0.0.1:" + ((ServerConnector) server.getConnectors()[0]).getLocalPort();
    }

    /** For a client that signs in with OAuth, and knows nothing of the storage. */
    public Map<String, String> properties() {
        return Map.of(
                "uri",
                uri,
                "credential",
                "client:" + CLIENT_SECRET,
                "oauth2-server-uri",
                uri + "/token",
                "header.X-Iceberg-Access-Delegation",
                "vended-credentials");
    }

    /** Applies a vendor's rules, below that vendor's path. */
    public void play(CatalogVendor played) {
        vendor = played;
    }

    /** Creates a namespace with a location, as an admin would. */
    public void createNamespace(String name) {
        backend.createNamespace(Namespace.of(name), Map.of("location", root + "/" + name + "/"));
    }

    /** Each namespace, followed by its tables. */
    public List<String> contents() {
        List<String> names = new ArrayList<>();
        for (Namespace namespace : backend.listNamespaces()) {
            names.add(namespace.toString());
            backend.listTables(namespace).forEach(table -> names.add(table.toString()));
        }
        return names;
    }

    /** Answers as a gateway would, where a request's method, a space and its path match. */
    public void fail(String pattern, int status) {
        failure = status;
        failing = pattern;
    }

    /** Replaces a setting of every client that connects from now on. */
    public void override(String key, String value) {
        overrides = Map.of(key, value);
    }

    public int requests() {
        return requests.get();
    }

    /** Sends clients to the storage by another way. */
    public void vendEndpoint(String endpoint) {
        Map<String, String> changed = new HashMap<>(vended);
        changed.put("s3.endpoint", endpoint);
        vended = changed;
    }

    @Override
    public void close() throws Exception {
        server.stop();
        backend.close();
    }

    private final class Vending extends RESTCatalogAdapter {
        Vending() {
            super(backend);
        }

        @Override
        protected <T extends RESTResponse> T execute(
                HTTPRequest request,
                Class<T> type,
                Consumer<ErrorResponse> errors,
                Consumer<Map<String, String>> headers) {
            try {
                vendor.judge(request);
                refuseLargeMetadata(request);
            } catch (IllegalArgumentException broken) {
                errors.accept(
                        ErrorResponse.builder()
                                .responseCode(HttpServletResponse.SC_BAD_REQUEST)
                                .withType("BadRequestException")
                                .withMessage(broken.getMessage())
                                .build());
                throw new RESTException("Refused: %s", broken.getMessage());
            }
            T response = super.execute(request, type, errors, headers);
            if (response instanceof LoadTableResponse table) {
                return type.cast(
                        LoadTableResponse.builder()
                                .withTableMetadata(table.tableMetadata())
                                .addAllConfig(vended)
                                .build());
            } else if (response instanceof ConfigResponse config) {
                // The builder asks each map whether it has null, which Map.of refuses to answer.
                return type.cast(
                        ConfigResponse.builder()
                                .withDefaults(new HashMap<>(config.defaults()))
                                .withOverrides(new HashMap<>(config.overrides()))
                                .withOverrides(new HashMap<>(overrides))
                                .withEndpoints(config.endpoints())
                                .build());
            } else if (response instanceof GetNamespaceResponse schema
                    && vendor == CatalogVendor.GLUE
                    && !schema.properties().getOrDefault("location", "").endsWith("/")) {
                // The backend makes up a location for a namespace that was given none.
                return type.cast(
                        GetNamespaceResponse.builder().withNamespace(schema.namespace()).build());
            }
            return response;
        }

        private void refuseLargeMetadata(HTTPRequest request) {
            int most = vendor.mostBytesOfMetadata();
            if (most < Integer.MAX_VALUE && request.body() instanceof UpdateTableRequest commit) {
                String[] path = request.path().split("/", -1);
                BaseTable table =
                        (BaseTable) backend.loadTable(TableIdentifier.of(path[2], path[4]));
                boolean grows =
                        commit.updates().stream()
                                .anyMatch(MetadataUpdate.AddSnapshot.class::isInstance);
                CatalogVendor.refuseIf(
                        grows
                                && TableMetadataParser.toJson(table.operations().current()).length()
                                        > most,
                        "The table's metadata is too large");
            }
        }
    }

    private final class Guarded extends RESTCatalogServlet {
        Guarded(RESTCatalogAdapter adapter) {
            super(adapter);
        }

        @Override
        protected void service(HttpServletRequest request, HttpServletResponse response)
                throws ServletException, IOException {
            String authorization = String.valueOf(request.getHeader("Authorization"));
            String path = request.getRequestURI();
            requests.incrementAndGet();
            if ((request.getMethod() + " " + path).matches(failing)) {
                response.setStatus(failure);
                response.getWriter().write("<html>Not now</html>");
            } else if (path.equals("/token") || path.equals(vendor.path + "/v1/oauth/tokens")) {
                String secret = request.getParameter("client_secret");
                boolean known = CLIENT_SECRET.equals(secret) && hasScope(request);
                response.setStatus(
                        known ? HttpServletResponse.SC_OK : HttpServletResponse.SC_UNAUTHORIZED);
                // It quotes the secret, as a careless server would.
                response.getWriter()
                        .write(
                                known
                                        ? "{\"access_token\": \"%s\", \"token_type\": \"bearer\"}"
                                                .formatted(TOKEN)
                                        : "{\"error\": \"invalid_client\", \"error_description\": \"Unknown secret %s\"}"
                                                .formatted(secret));
            } else if (!path.startsWith(vendor.path + "/")) {
                response.sendError(HttpServletResponse.SC_NOT_FOUND);
            } else if (isSignedIn(authorization)) {
                super.service(new BelowPath(request, vendor.path), response);
            } else {
                response.sendError(HttpServletResponse.SC_UNAUTHORIZED);
            }
        }

        private boolean hasScope(HttpServletRequest request) {
            return vendor != CatalogVendor.SNOWFLAKE
                    || String.valueOf(request.getParameter("scope")).startsWith("session:role:");
        }

        private boolean isSignedIn(String authorization) {
            boolean hasToken = authorization.equals("Bearer " + TOKEN);
            return switch (vendor) {
                case PLAIN -> hasToken || isSigned(authorization, "glue");
                case GLUE -> isSigned(authorization, "glue");
                case S3_TABLES -> isSigned(authorization, "s3tables");
                case UNITY, SNOWFLAKE, BIGLAKE -> hasToken;
            };
        }

        private boolean isSigned(String authorization, String service) {
            return authorization.matches(
                    "AWS4-HMAC-SHA256 Credential=%s/\\d{8}/%s/%s/aws4_request, .*Signature=\\p{XDigit}{64}"
                            .formatted(TestS3.KEY, TestS3.REGION, service));
        }
    }

    /** Iceberg's servlet expects to be at the root. */
    private static final class BelowPath extends HttpServletRequestWrapper {
        private final String path;

        BelowPath(HttpServletRequest request, String path) {
            super(request);
            this.path = path;
        }

        @Override
        public String getRequestURI() {
            return super.getRequestURI().substring(path.length());
        }
    }
}
