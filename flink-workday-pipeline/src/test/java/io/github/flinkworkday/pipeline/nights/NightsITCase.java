package io.github.flinkworkday.pipeline.nights;

import io.github.flinkworkday.pipeline.erase.Erasure;
import io.github.flinkworkday.pipeline.nights.ReportFile.Edit;
import io.github.flinkworkday.pipeline.testing.DestinationKind;
import io.github.flinkworkday.pipeline.testing.KillSwitch;
import io.github.flinkworkday.pipeline.testing.Option;
import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.pipeline.testing.Result;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Request;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.github.flinkworkday.pipeline.error.ExitStatus.DONE;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Plays seeded nights with no option on sweeps or deletes but the answers that a run asks for, and
 * holds the table against a {@link Model} after each. {@code -Dnights=120} plays that many for each
 * shape and destination, {@code -Dnights.only=KEYED/DUCKDB} for those that match a pattern, and
 * {@code -Dnights.seed} plays others.
 */
@Tag("thorough")
@Timeout(value = 60, unit = TimeUnit.MINUTES)
@ParameterizedClass
@MethodSource("combinations")
class NightsITCase extends PipelineTestBase {
    private static final int NIGHTS = Integer.getInteger("nights", 14);
    private static final String FEW =
            "KEYED/DUCKDB|KEYLESS/POSTGRES|HIDDEN/ICEBERG|PARTITIONED/POSTGRES|SNAPSHOT/DELTA|QUERY/DUCKDB";

    /**
     * The table counts as one of some 100,000 rows, so that a night reads a small share of its
     * days.
     */
    private static final int ROW_WEIGHT = 350;

    private enum Trouble {
        NONE,
        NO_RUN,
        LOST_ACCESS,
        REFUSAL,
        SIGNAL,
        KILL
    }

    @Parameter(1)
    private Kind kind;

    private final Map<String, Integer> happened = new TreeMap<>();
    private Random random;
    private Workday workday;
    private ReportFile file;
    private Model model;
    private boolean hasSucceededSinceEdit;

    /** How many SQL statements the last whole run made. A kill comes at any of them. */
    private int statements;

    static Stream<Arguments> combinations() {
        String chosen =
                System.getProperty(
                        "nights.only", System.getProperty("nights") == null ? FEW : ".*");
        List<Arguments> all = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            for (DestinationKind place : DestinationKind.values()) {
                if ((kind + "/" + place).matches(chosen)) {
                    all.add(Arguments.of(place, kind));
                }
            }
        }
        return all.stream();
    }

    @Test
    void everyDayIsRightWithinItsBoundAndNoRowIsLost() {
        random =
                new Random(
                        1000 * Long.getLong("nights.seed", 1)
                                + 10L * kind.ordinal()
                                + destination.ordinal());
        workday = new Workday(tenant, kind, clock, random);

        file = new ReportFile(kind, workday.oldest().plusDays(30));
        model = new Model(kind);
        Map<Integer, Edit> edits = editsByNight();
        play(Trouble.NONE);
        tenant.faults().share(0.02, random.nextLong());

        for (int night = 1; night <= NIGHTS; night++) {
            clock.advance(Duration.ofDays(1));
            if (night % 4 == 2) {
                workday.purge(kind == Kind.PARTITIONED ? 3 : 4);
                model.purgesBefore(workday.oldest());
            }
            IntStream.range(0, 6).forEach(n -> workday.editAnywhere());
            Optional.ofNullable(edits.get(night)).ifPresent(this::edit);
            play(night == NIGHTS ? Trouble.NONE : anyTrouble());
            if (night % 40 == 7) {
                erase("P" + random.nextInt(Line.PEOPLE));
            }
        }
        System.out.printf("%d nights of %s/%s: %s%n", NIGHTS, kind, destination, happened);
    }

    /**
     * Each edit once. The gap must not be purged yet, and a history ends the use of {@code
     * _removed}.
     */
    private Map<Integer, Edit> editsByNight() {
        List<Edit> order =
                new ArrayList<>(
                        List.of(
                                Edit.PROMPT,
                                Edit.OWNER,
                                Edit.COLUMN,
                                Edit.DECIMALS,
                                Edit.KEY,
                                Edit.FILTER));
        Collections.shuffle(order, random);
        order.add(order.indexOf(Edit.FILTER) + 1, Edit.NO_FILTER);
        order.add(0, Edit.EARLIER_START);
        order.add(Edit.HISTORY);
        // Those that sweep everything come early, so that most nights depend on the shares alone.
        int apart = Math.max(1, NIGHTS / 20);
        Map<Integer, Edit> edits = new HashMap<>();
        order.forEach(
                edit ->
                        edits.put(
                                edit == Edit.HISTORY
                                        ? NIGHTS - apart + 1
                                        : (edits.size() + 1) * apart,
                                edit));
        return edits;
    }

    private void edit(Edit edit) {
        if (edit == Edit.OWNER) {
            workday.changeOwner();
        }
        LocalDate lastDay = file.make(edit);
        if (edit == Edit.NO_FILTER && !hasSucceededSinceEdit) {
            model.undoesLastEdit();
        } else {
            model.editReaches(clock.today(), lastDay);
        }
        hasSucceededSinceEdit = false;
    }

    private Trouble anyTrouble() {
        return switch (random.nextInt(20)) {
            case 0, 1 -> Trouble.NO_RUN;
            case 2 -> Trouble.LOST_ACCESS;
            case 3 -> Trouble.REFUSAL;
            case 4 -> Trouble.SIGNAL;
            case 5, 6, 7 -> Trouble.KILL;
            default -> Trouble.NONE;
        };
    }

    private void play(Trouble trouble) {
        if (trouble == Trouble.LOST_ACCESS) {
            workday.loseAccess();
        }
        Map<Boolean, List<Line>> byRejection =
                workday.visible().stream()
                        .filter(line -> file.asksFor(line, clock.today()))
                        .map(file::asLoaded)
                        .collect(Collectors.partitioningBy(file::rejects));
        model.shows(clock.today(), byRejection.get(false), byRejection.get(true));
        if (trouble != Trouble.NO_RUN) {
            Result result = run(trouble);
            happened.merge(trouble + " " + result.status(), 1, Integer::sum);
            if (trouble == Trouble.NONE) {
                result.expect(DONE);
            }
            assertThat(model.lostOrRevived(stored()))
                    .as("on %s, after %s", clock.today(), result)
                    .isEmpty();
            if (result.status() == DONE) {
                hasSucceededSinceEdit = true;
                assertThat(model.late()).as("on %s, after %s", clock.today(), result).isEmpty();
            }
        }
        workday.restoreAccess();
    }

    private Result run(Trouble trouble) {
        AtomicInteger requestsLeft = new AtomicInteger(1 + random.nextInt(6));
        AtomicBoolean isTonight = new AtomicBoolean(true);
        Predicate<Request> isChosen =
                request -> isTonight.get() && requestsLeft.decrementAndGet() == 0;
        if (trouble == Trouble.SIGNAL) {
            Thread running = Thread.currentThread();
            tenant.beforeRequest(
                    request -> {
                        if (isChosen.test(request)) {
                            running.interrupt();
                        }
                    });
        } else if (trouble == Trouble.REFUSAL) {
            tenant.faults().when(isChosen, 1, Fault.notAuthorized());
        }
        double killedAt =
                trouble == Trouble.KILL ? random.nextDouble() * statements : Integer.MAX_VALUE;
        try (KillSwitch kill = new KillSwitch((int) killedAt)) {
            Result result = answering(() -> tryRun(Option.weighingRows(ROW_WEIGHT)));
            statements = trouble == Trouble.NONE ? kill.statements() : statements;
            return result;
        } finally {
            isTonight.set(false);
            tenant.clearHooks();
            Thread.interrupted();
        }
    }

    /** The first attempt may be killed, and is then made again as its message asks. */
    private void erase(String person) {
        Erasure erasure =
                new Erasure(List.of("Person"), List.of(person), (place, table) -> List.of(), clock);
        Supplier<Result> command = () -> attempt(() -> erasure.erase(tables()));
        try (KillSwitch kill = new KillSwitch(random.nextInt(300))) {
            answering(command);
            happened.merge(kill.hasFired() ? "killed erase" : "erase", 1, Integer::sum);
        }
        answering(command).expect(DONE);
        model.erases(person);
        assertThat(model.lostOrRevived(stored())).as("after erasing %s", person).isEmpty();
    }

    private Result answering(Supplier<Result> command) {
        List<String> lines = new ArrayList<>(List.of(file.lines()));
        if (kind == Kind.QUERY) {
            lines.addAll(workday.queryLines());
        }
        pipeline(report(workday.url(), "journal", lines.toArray(String[]::new)));
        Result result = command.get();
        return file.answer(result.messages()) ? answering(command) : result;
    }

    private Model.Stored stored() {
        Model.Stored stored = new Model.Stored(new ArrayList<>(), new ArrayList<>());
        try (Connection connection = connect();
                Statement sql = connection.createStatement()) {
            read(sql, "journal", stored.live(), stored.away());
            if (sql.executeQuery(
                            "SELECT 1 FROM information_schema.tables WHERE table_name = 'journal_removed'")
                    .next()) {
                read(sql, "journal_removed", stored.away(), stored.away());
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return stored;
    }

    private static void read(Statement sql, String table, List<Line> live, List<Line> ended)
            throws SQLException {
        ResultSet rows = sql.executeQuery("SELECT * FROM fin." + table);
        Set<String> columns = new HashSet<>();
        for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
            columns.add(rows.getMetaData().getColumnName(i));
        }
        while (rows.next()) {
            Line line =
                    new Line(
                            Integer.parseInt(rows.getString("Line_ID").substring(1)),
                            day(rows.getString("Posted")),
                            rows.getBigDecimal("Amount").intValueExact(),
                            columns.contains("Memo") ? rows.getString("Memo") : null);
            boolean hasEnded = columns.contains("__END_AT") && rows.getString("__END_AT") != null;
            (hasEnded ? ended : live).add(line);
        }
    }
}
