package io.github.flinkworkday.testing;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Iceberg's own REST servlet on loopback. It wants an OAuth token or a SigV4 header, whose
 * signature it does not check, and vends the storage's credentials.
 */
public final class TestRestCatalog implements AutoCloseable {
    public static final String CLIENT_SECRET = "test-client-secret";
    public static final String TOKEN = "test-bearer-token";

    private static final String SIGNED =
            "AWS4-HMAC-SHA256 Credential=%s/\\d{8}/%s/glue/aws4_request, .*Signature=\\p{XDigit}{64}"
                    .formatted(TestS3.KEY, TestS3.REGION);

    public final String uri;
    private final Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
    private final JdbcCatalog backend = new JdbcCatalog();
    private volatile Map<String, String> vended;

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
            T response = super.execute(request, type, errors, headers);
            return response instanceof LoadTableResponse table
                    ? type.cast(
                            LoadTableResponse.builder()
                                    .withTableMetadata(table.tableMetadata())
                                    .addAllConfig(vended)
                                    .build())
                    : response;
        }
    }

    private static final class Guarded extends RESTCatalogServlet {
        Guarded(RESTCatalogAdapter adapter) {
            super(adapter);
        }

        @Override
        protected void service(HttpServletRequest request, HttpServletResponse response)
                throws ServletException, IOException {
            String authorization = String.valueOf(request.getHeader("Authorization"));
            if (request.getRequestURI().equals("/token")) {
                String secret = request.getParameter("client_secret");
                boolean known = CLIENT_SECRET.equals(secret);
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
            } else if (authorization.equals("Bearer " + TOKEN) || authorization.matches(SIGNED)) {
                super.service(request, response);
            } else {
                response.sendError(HttpServletResponse.SC_UNAUTHORIZED);
            }
        }
    }
}
