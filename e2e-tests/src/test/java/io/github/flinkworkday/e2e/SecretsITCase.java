package io.github.flinkworkday.e2e;

import io.github.flinkworkday.e2e.support.Child;
import io.github.flinkworkday.e2e.support.Cluster;
import io.github.flinkworkday.e2e.support.Flink;
import io.github.flinkworkday.e2e.support.Folders;
import io.github.flinkworkday.e2e.support.Job;
import io.github.flinkworkday.e2e.support.Payroll;
import io.github.flinkworkday.e2e.support.Pipeline;
import io.github.flinkworkday.e2e.support.Warehouse;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Raw;
import io.github.flinkworkday.simulator.SignIn;
import io.github.flinkworkday.testing.TestPostgres;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Plants secrets, makes things fail, and searches all that is left. Wherever a literal secret is
 * accepted it is given as one, since a reference could leak only in fewer places.
 */
@Tag("thorough")
class SecretsITCase {
    private static final String CANARY = "CANARY";
    private static final String WAREHOUSE_PASSWORD = "CANARY-warehouse";
    private static final String SIGN_IN_REFUSED = "Cannot sign in to http\\S+: .*401";

    @AutoClose private final Payroll payroll = new Payroll(2);
    @AutoClose private Pipeline pipeline;
    @AutoClose private Cluster cluster;

    private final SignIn signIn = payroll.tenant.signIn();
    private final Map<String, String> searched = new LinkedHashMap<>();
    private final List<String> secrets = new ArrayList<>(List.of(CANARY));

    @BeforeEach
    void plantSecrets() {
        signIn.changePassword("CANARY-password")
                .client("client", "CANARY-client", "CANARY-refresh")
                .accessTokenPrefix("CANARY-access");
        secrets.add(signIn.basicHeader().replace("Basic ", ""));
        secrets.add(
                Base64.getEncoder().encodeToString("client:CANARY-client".getBytes(ISO_8859_1)));
    }

    @Test
    void noneIsLeftOnACluster() throws Exception {
        pipeline = new Pipeline(payroll, Warehouse.Kind.POSTGRESQL);
        Path key = Files.writeString(pipeline.folder.resolve("key.pem"), signIn.newJwtPrivateKey());
        secrets.add(Files.readAllLines(key).get(3));
        cluster =
                Cluster.of(Flink.V2_2)
                        .withSqlJars()
                        .oneTaskManager()
                        .logAtDebug()
                        .environment("WORKDAY_PASSWORD", signIn.password())
                        .environment("DW_PASSWORD", WAREHOUSE_PASSWORD)
                        .start();

        pollAndSave();
        failInEveryWay(key);
        loadAndKeepDefinitions();

        readRestApi();
        readWarehouse();
        cluster.kill();
        for (String folder : List.of("log", "checkpoints", "savepoints", "plans")) {
            assertThat(readFiles(cluster.home.resolve(folder))).as(folder).isPositive();
        }
        // The SQL client shows its user what the user wrote. Its answers are searched below.
        searched.keySet().removeIf(place -> place.matches(".*sql-client-\\d+\\.out"));
        assertNoSecretWasFound();
    }

    @Test
    void noneIsLeftByTheCommandLine() throws Exception {
        pipeline = new Pipeline(payroll, Warehouse.Kind.DUCKDB);
        pipeline.connection.putAll(Map.of("password", signIn.password(), "http.max-retries", "1"));
        pipeline.start("run", "--verbose").awaitSuccess();
        pipeline.start("run", "--verbose", "--dry-run").awaitSuccess();
        pipeline.start("check", "--verbose").awaitSuccess();

        // The schema is fetched by the command itself, and the rows by its job.
        payroll.tenant.faults().when(request -> !request.isSchema(), Fault.echoCredentials());
        assertFails(SIGN_IN_REFUSED, "run");
        payroll.tenant.faults().always(Fault.echoCredentials());
        assertFails(SIGN_IN_REFUSED, "check");
        payroll.tenant.faults().clear();

        pipeline.connection.put("pasword", signIn.password());
        assertFails("Unknown option \\S*pasword\\S* Did you mean \\S*password", "run");
        pipeline.connection.remove("pasword");
        pipeline.connection.put("password", "CANARY-' [unclosed");
        assertFails("line 2: This is not valid YAML", "run");
        pipeline.connection.put("password", signIn.password());

        try (Warehouse gone = new Warehouse(Warehouse.Kind.POSTGRESQL, pipeline.folder)) {
            String url = gone.location + "_gone?user=postgres&password=" + WAREHOUSE_PASSWORD;
            assertFails(
                    "Cannot open the warehouse .*_gone\" does not exist",
                    "run",
                    "--warehouse",
                    url);
        }
        pipeline.readFrom(payroll.report.url().replace("//", "//isu:CANARY-url@"));
        assertFails("line 9: source_url holds credentials", "run");

        Files.delete(pipeline.file);
        readFiles(pipeline.folder);
        readWarehouse();
        assertNoSecretWasFound();
    }

    private void assertFails(String pattern, String command, String... arguments)
            throws IOException {
        String[] verbose =
                Stream.concat(Stream.of(arguments), Stream.of("--verbose")).toArray(String[]::new);
        Child child = pipeline.start(command, verbose);
        assertThat(child.awaitExit()).as("%s", child).isNotZero();
        assertThat(child.out() + child.err()).containsPattern(pattern);
    }

    private void pollAndSave() throws IOException {
        Map<String, String> hashing =
                with(
                        payroll.pollingOptions(),
                        Map.of(
                                "password",
                                signIn.password(),
                                "hash-columns",
                                "memo",
                                "hash-secret",
                                "CANARY-hash"));
        String output =
                sql(
                        "SET 'execution.checkpointing.interval' = '1 s';\n"
                                + drain("basic", hashing)
                                + drain("oauth", oauth(payroll.pollingOptions()))
                                + "EXPLAIN ESTIMATED_COST, CHANGELOG_MODE, JSON_EXECUTION_PLAN INSERT INTO basic_sink SELECT * FROM basic;\n");
        assertThat(output).contains("Physical Execution Plan");
        List<Job> jobs = cluster.jobsIn(output);
        assertThat(jobs).hasSize(2);
        for (Job job : jobs) {
            job.await("an update", () -> job.tableMetric("updates") > 0);
            job.awaitCheckpoint();
            job.savepoint(cluster.home.resolve("savepoints"));
            job.cancel();
        }
    }

    private void failInEveryWay(Path key) throws IOException {
        Map<String, String> basic =
                with(
                        payroll.options(),
                        Map.of("password", signIn.password(), "http.max-retries", "1"));
        Map<String, Map<String, String>> tables = new LinkedHashMap<>();
        Map<String, Fault> faults =
                Map.of(
                        "echo", Fault.echoCredentials(),
                        "error",
                                Fault.status(
                                        500,
                                        "No: " + signIn.password() + " " + signIn.basicHeader()),
                        "page", Fault.status(200).body("text/html", "<p>" + signIn.password()),
                        "cut", Fault.cutMidRow(),
                        "moved",
                                Fault.redirect(
                                        payroll.tenant.baseUrl() + "/?p=" + signIn.password()));
        faults.forEach(
                (name, fault) -> {
                    payroll.tenant
                            .faults()
                            .when(request -> name.equals(request.parameter("Case")), fault);
                    tables.put(
                            name,
                            with(
                                    basic,
                                    Map.of(
                                            "prompt.Case",
                                            name,
                                            "http.maintenance-timeout",
                                            "1 ms")));
                });
        tables.put("bearer", with(oauth(basic), Map.of("prompt.Case", "echo")));
        tables.put("wrong", with(basic, Map.of("password", "CANARY-wrong")));
        tables.put("revoked", with(oauth(basic), Map.of("oauth.refresh-token", "CANARY-revoked")));
        tables.put("no_key", jwt(basic, "CANARY-no-key"));
        tables.put(
                "no_store",
                with(
                        basic,
                        Map.of(
                                "http.trust-store",
                                key.toString(),
                                "http.trust-store-password",
                                "CANARY-store")));
        tables.put("jwt", with(jwt(basic, "${file:" + key + "}"), Map.of("prompt.Case", "echo")));
        tables.put("bad_row", basic);
        payroll.report.update("J000001", "amount", Raw.text("n/a"));

        StringBuilder script = new StringBuilder("SET 'restart-strategy.type' = 'disable';\n");
        tables.forEach((name, options) -> script.append(drain("t_" + name, options)));
        script.append(drain("misspelled", with(basic, Map.of("pasword", "CANARY-typo"))));
        String output = sql(script.toString());

        assertThat(output).contains("[ERROR]", "Did you mean 'password'");
        List<Job> jobs = cluster.jobsIn(output);
        assertThat(jobs).hasSize(tables.size());
        for (Job job : jobs) {
            assertThat(job.awaitFailure()).contains("WorkdayException");
        }
        payroll.report.update("J000001", "amount", 1);
    }

    private void loadAndKeepDefinitions() throws IOException {
        Path plan = Files.createDirectory(cluster.home.resolve("plans")).resolve("plan.json");
        String output =
                sql(
                        Payroll.createTable(
                                        "referring",
                                        Payroll.SCHEMA_WITH_MEMO,
                                        payroll.pollingOptions())
                                + """
                                CREATE TABLE hole WITH ('connector' = 'blackhole') LIKE referring (EXCLUDING OPTIONS);
                                COMPILE PLAN '%s' FOR INSERT INTO hole SELECT * FROM referring;
                                SET 'execution.runtime-mode' = 'batch';
                                SET 'sql-client.execution.result-mode' = 'tableau';
                                CREATE CATALOG dw WITH ('type' = 'incremental', 'url' = '%s',
                                  'username' = '%s', 'password' = '${env:DW_PASSWORD}');
                                USE CATALOG dw;
                                CREATE DATABASE fin;
                                USE fin;
                                """
                                        .formatted(
                                                plan,
                                                pipeline.warehouse.location,
                                                TestPostgres.USERNAME)
                                + Payroll.createTable("report", Payroll.SCHEMA, payroll.options())
                                + Payroll.createTable(
                                        "journal",
                                        Payroll.SCHEMA,
                                        Map.of(
                                                "load.kind",
                                                "stage",
                                                "load.from",
                                                "report",
                                                "load.cursor",
                                                "posted"))
                                + "CALL sys.run_all();\nSHOW CREATE TABLE report;\n"
                                + Payroll.createTable(
                                        "literal",
                                        Payroll.SCHEMA,
                                        with(
                                                payroll.options(),
                                                Map.of("password", signIn.password()))));
        assertThat(output).containsOnlyOnce("[ERROR]").contains("CREATE TABLE literal");
    }

    /** Runs a script, and keeps the client's answers without the statements that it repeats. */
    private String sql(String script) throws IOException {
        String output = cluster.trySql(script);
        String answers = output;
        for (String line :
                script.lines().map(each -> each.strip().replaceFirst(";$", "")).toList()) {
            if (line.contains(CANARY)) {
                answers = answers.replaceFirst(Pattern.quote(line), "");
            }
        }
        searched.put("answers " + searched.size(), answers);
        return output;
    }

    private void readRestApi() throws IOException {
        List<String> paths =
                new ArrayList<>(
                        List.of(
                                "/jobmanager/config",
                                "/jobmanager/environment",
                                "/jobmanager/thread-dump"));
        for (JsonNode job : cluster.rest().get("/jobs").path("jobs")) {
            for (String page :
                    List.of(
                            "",
                            "/config",
                            "/plan",
                            "/exceptions",
                            "/accumulators",
                            "/jobmanager/config",
                            "/execution-result")) {
                paths.add("/jobs/" + job.path("id").asText() + page);
            }
        }
        for (String path : paths) {
            searched.put(path, cluster.rest().get(path).toString());
        }
    }

    private void readWarehouse() throws SQLException {
        assertThat(pipeline.rows()).isNotEmpty();
        for (String table : pipeline.warehouse.tables("fin")) {
            searched.put(
                    table,
                    pipeline.warehouse.query("SELECT * FROM fin.\"" + table + '"').toString());
        }
    }

    private int readFiles(Path folder) throws IOException {
        List<Path> files = Folders.files(folder);
        for (Path file : files) {
            searched.put(file.toString(), Files.readString(file, ISO_8859_1));
        }
        return files.size();
    }

    private void assertNoSecretWasFound() {
        List<String> found = new ArrayList<>();
        searched.forEach(
                (place, text) ->
                        secrets.stream()
                                .mapToInt(text::indexOf)
                                .filter(at -> at >= 0)
                                .mapToObj(
                                        at ->
                                                text.substring(
                                                        Math.max(0, at - 200),
                                                        at + CANARY.length()))
                                .forEach(excerpt -> found.add(place + ": " + excerpt)));
        assertThat(found).isEmpty();
    }

    private Map<String, String> oauth(Map<String, String> options) {
        Map<String, String> changed =
                with(
                        options,
                        Map.of(
                                "oauth.client-id", signIn.clientId(),
                                "oauth.client-secret", signIn.clientSecret(),
                                "oauth.refresh-token", signIn.refreshToken(),
                                "oauth.client-authentication", "header",
                                "oauth.token-url", signIn.tokenUrl()));
        changed.keySet().removeAll(List.of("username", "password"));
        return changed;
    }

    private Map<String, String> jwt(Map<String, String> options, String key) {
        Map<String, String> changed =
                with(
                        options,
                        Map.of(
                                "oauth.client-id", signIn.clientId(),
                                "oauth.private-key-secret", key,
                                "oauth.token-url", signIn.tokenUrl()));
        changed.remove("password");
        return changed;
    }

    private static Map<String, String> with(Map<String, String> options, Map<String, String> more) {
        Map<String, String> all = new HashMap<>(options);
        all.putAll(more);
        return all;
    }

    private static String drain(String table, Map<String, String> options) {
        return Payroll.createTable(table, Payroll.SCHEMA_WITH_MEMO, options)
                + Payroll.createTable(
                        table + "_sink", Payroll.SCHEMA_WITH_MEMO, Map.of("connector", "blackhole"))
                + "INSERT INTO %s_sink SELECT * FROM %<s;\n".formatted(table);
    }
}
