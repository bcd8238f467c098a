package io.github.flinkworkday.e2e;

import io.github.flinkworkday.e2e.support.Child;
import io.github.flinkworkday.e2e.support.Folders;
import io.github.flinkworkday.e2e.support.Payroll;
import io.github.flinkworkday.e2e.support.Pipeline;
import io.github.flinkworkday.e2e.support.Rows;
import io.github.flinkworkday.e2e.support.Wait;
import io.github.flinkworkday.e2e.support.Warehouse;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.testing.Relay;

import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/** However a run ends, the table is the report as of the mark, and the next run mends the rest. */
@Tag("thorough")
class CrashITCase {
    private static final int KILLS_PER_WAREHOUSE = Integer.getInteger("e2e.kills", 8) / 2;
    private static final int KILLS_IN_A_ROW = 10;
    private static final int MOST_EXTRA_KILLS = 50;
    private static final String BEFORE_THE_COMMIT = "before the commit";
    private static final int TOO_MANY_FOR_THE_SPOOL_BUFFER = 20_000;
    private static final int SIGKILL_STATUS = 128 + 9;
    private static final int TRY_AGAIN = 75;

    @AutoClose private final Payroll payroll = new Payroll(50, LocalDate.now().minusDays(300));
    @AutoClose private Pipeline pipeline;

    /** Each change adds a day, so a mark names one state of the report. */
    private final Map<String, List<String>> reportByMark = new HashMap<>(Map.of("none", List.of()));

    @Tag("kills")
    @ParameterizedTest
    @EnumSource
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    void killedAtRandomMoments(Warehouse.Kind kind) throws Exception {
        // A rehearsal tells how long the work takes here, and leaves the first load to be killed.
        Duration work;
        try (Pipeline rehearsal = new Pipeline(payroll, kind)) {
            work = timeFromFirstRequest(rehearsal.start("run"));
        }
        pipeline = new Pipeline(payroll, kind);
        long seed = Long.getLong("e2e.seed", 1);
        System.out.println(">> " + kind + ": -De2e.seed=" + seed);
        Random random = new Random(seed + kind.ordinal());
        Map<String, Integer> moments = new TreeMap<>();

        // Kills before the first request or after the commit prove little, so go on if need be.
        boolean enough = false;
        for (int kills = 0; !enough; ) {
            assertThat(kills)
                    .as("kills: %s", moments)
                    .isLessThan(KILLS_PER_WAREHOUSE + MOST_EXTRA_KILLS);
            String newMark = addADay();
            payroll.tenant.clearRequests();
            Child run = pipeline.start("run");
            // Most kills aim past the JVM's start, where there is something to break.
            if (random.nextInt(5) > 0) {
                payroll.tenant.awaitRequest(1, Wait.DEADLINE);
            }
            Duration delay = Duration.ofMillis(random.nextLong(work.toMillis()));
            if (run.endsWithin(delay)) {
                work = work.multipliedBy(9).dividedBy(10);
            }
            run.kill();

            assertTableIsTheReportAsOfTheMark();
            assertThat(run.awaitExit()).as("%s", run).isIn(0, SIGKILL_STATUS);
            if (run.awaitExit() == SIGKILL_STATUS) {
                moments.merge(momentOfDeath(newMark), 1, Integer::sum);
                enough = ++kills >= KILLS_PER_WAREHOUSE && moments.containsKey(BEFORE_THE_COMMIT);
                if (kills % KILLS_IN_A_ROW == 0 || enough) {
                    payroll.tenant.clearRequests();
                    work = timeFromFirstRequest(pipeline.start("run"));
                    assertFinishedAndClearedUp();
                    System.out.println(">> " + kind + ": " + kills + " kills: " + moments);
                }
            }
        }
    }

    /** A spool file has no name, so only Linux's list of open files shows it. */
    @Test
    @EnabledOnOs(OS.LINUX)
    void killedMidResponseLeavesNoSpoolAndOnlyPrivateFilesWhichTheNextRunDeletes()
            throws Exception {
        pipeline = new Pipeline(payroll, Warehouse.Kind.DUCKDB);
        LocalDate large = addADay(TOO_MANY_FOR_THE_SPOOL_BUFFER);
        Path spool = useASpoolDirectory();
        payroll.tenant
                .faults()
                .when(
                        request ->
                                !request.isSchema()
                                        && !request.date("From").isAfter(large)
                                        && !request.date("To").isBefore(large),
                        Fault.stallMidBody());
        Child run = pipeline.start("run");

        assertPrivate(run.awaitWrittenFileIn(spool));
        run.kill();
        assertThat(spool).isEmptyDirectory();
        payroll.tenant.faults().clear().release();

        assertTableIsTheReportAsOfTheMark();
        try (Stream<Path> left = Files.list(pipeline.temporary)) {
            assertThat(left)
                    .isNotEmpty()
                    .allSatisfy((ThrowingConsumer<Path>) CrashITCase::assertPrivate);
        }
        pipeline.start("run").awaitSuccess();
        assertFinishedAndClearedUp();
    }

    @Test
    void databaseGoesAwayAtEachStepOfACommit() throws Exception {
        pipeline = new Pipeline(payroll, Warehouse.Kind.POSTGRESQL);
        String mark = addADay();
        pipeline.runAndCompare();
        String logAppend = "INSERT INTO \"fin\"\\.\"journal_inc\"";

        try (Relay relay = new Relay(pipeline.warehouse.location)) {
            String newMark = addADay();
            for (String step : List.of("COPY \"fin\".{2000}", logAppend, logAppend + ".*COMMIT")) {
                relay.goAwayAt(step, false);
                assertRunLoses(relay);
                assertThat(pipeline.mark()).as(step).isEqualTo(mark);
            }
            relay.goAwayAt(logAppend + ".*COMMIT", true);
            assertRunLoses(relay);
            assertThat(pipeline.mark()).isEqualTo(newMark);

            addADay();
            pipeline.start("run", "--warehouse", relay.url()).awaitSuccess();
            assertFinishedAndClearedUp();
        }
    }

    /** The small disk exists only in a mount namespace of the run's own, which takes Linux. */
    @Test
    void spoolDiskIsFull() throws Exception {
        pipeline = new Pipeline(payroll, Warehouse.Kind.DUCKDB);
        String mark = addADay();
        pipeline.runAndCompare();
        addADay(TOO_MANY_FOR_THE_SPOOL_BUFFER);
        Path spool = useASpoolDirectory();

        // The disk goes with the namespace, so what is left on it is listed from within.
        List<String> onASmallDisk =
                List.of(
                        "unshare",
                        "--user",
                        "--map-root-user",
                        "--mount",
                        "sh",
                        "-c",
                        "mount -t tmpfs -o size=512k tmpfs \"$0\" || exit;"
                                + " \"$@\"; status=$?; ls -A \"$0\" >\"$0.left\"; exit $status",
                        spool.toString());
        Child run = pipeline.startUnder(onASmallDisk, "run").awaitStatus(TRY_AGAIN);

        assertThat(run.err())
                .contains("Cannot spool a response in " + spool, "No space left on device")
                .doesNotContain("\tat ");
        assertThat(Path.of(spool + ".left")).isEmptyFile();
        assertThat(pipeline.mark()).isEqualTo(mark);
        assertTableIsTheReportAsOfTheMark();
        pipeline.start("run").awaitSuccess();
        assertFinishedAndClearedUp();
    }

    private void assertRunLoses(Relay relay) throws IOException, SQLException {
        Child run = pipeline.start("run", "--warehouse", relay.url()).awaitStatus(TRY_AGAIN);
        assertThat(relay.isAway()).isTrue();
        assertThat(run.err()).contains("The warehouse").doesNotContain("\tat ");
        assertTableIsTheReportAsOfTheMark();
        relay.comeBack();
        awaitNoOtherSession();
    }

    private Path useASpoolDirectory() throws IOException {
        Path spool = Files.createDirectory(pipeline.folder.resolve("spool"));
        pipeline.connection.put("scan.spool-directory", spool.toString());
        return spool;
    }

    private String addADay() {
        return addADay(500).toString();
    }

    private LocalDate addADay(int rows) {
        LocalDate day = payroll.addDay(rows);
        reportByMark.put(day.toString(), payroll.expected(Payroll.COLUMNS));
        return day;
    }

    private Duration timeFromFirstRequest(Child run) {
        run.awaitSuccess();
        return Duration.between(payroll.tenant.requests().get(0).time(), Instant.now());
    }

    private String momentOfDeath(String newMark) throws SQLException {
        if (payroll.tenant.requests().isEmpty()) {
            return "while starting";
        }
        return pipeline.mark().equals(newMark) ? "after the commit" : BEFORE_THE_COMMIT;
    }

    private void assertTableIsTheReportAsOfTheMark() throws SQLException {
        awaitNoOtherSession();
        assertThat(reportByMark.keySet()).contains(pipeline.mark());
        Rows.assertEqual(pipeline.rows(), reportByMark.get(pipeline.mark()));
    }

    /** PostgreSQL takes a moment to notice that a client is gone, and may be committing for it. */
    private void awaitNoOtherSession() {
        if (pipeline.warehouse.location.startsWith("jdbc:postgresql")) {
            String others =
                    "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
                            + " AND backend_type = 'client backend' AND pid <> pg_backend_pid()";
            Wait.forIt("the run's sessions to end")
                    .until(() -> pipeline.warehouse.query(others).isEmpty());
        }
    }

    private void assertFinishedAndClearedUp() throws IOException, SQLException {
        Rows.assertEqual(pipeline.rows(), payroll.expected(Payroll.COLUMNS));
        assertTableIsTheReportAsOfTheMark();
        assertThat(pipeline.warehouse.tables("fin")).noneMatch(name -> name.contains("scratch"));
        assertThat(Folders.files(pipeline.temporary)).isEmpty();
    }

    private static void assertPrivate(Path path) throws IOException {
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                .as("%s", path)
                .endsWith("------");
    }
}
