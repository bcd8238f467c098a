package io.github.flinkworkday.pipeline.absent;

import io.github.flinkworkday.pipeline.absent.NightsModel.Line;
import io.github.flinkworkday.pipeline.testing.DestinationKind;
import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.pipeline.testing.Result;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

import java.time.Duration;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.github.flinkworkday.pipeline.error.ExitStatus.DONE;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Plays seeded nights with no option but the report's shape and the answers that a run asks for.
 * {@code -Dnights=120} plays that many for each shape and destination, and {@code
 * -Dnights.only=KEYED/DUCKDB} for those that match a pattern.
 */
@Tag("thorough")
@Timeout(value = 30, unit = TimeUnit.MINUTES)
@ParameterizedClass
@MethodSource("combinations")
class NightsITCase extends PipelineTestBase {
    private static final int NIGHTS = Integer.getInteger("nights", 8);
    private static final int FILTERED_AMOUNT = 13;

    /**
     * Rows that never change, on one day. They make the table count as large, so that a night reads
     * a small share.
     */
    private static final int BALLAST = NIGHTS > 35 ? 100_000 : 12_000;

    enum Kind {
        KEYED,
        KEYLESS,
        HIDDEN,
        PARTITIONED,
        SNAPSHOT
    }

    @Parameter(1)
    private Kind kind;

    private final Map<String, Line> lines = new TreeMap<>();
    private final Map<String, LocalDate> lastRejected = new TreeMap<>();
    private final NightsModel model = new NightsModel();
    private final Set<String> settings = new LinkedHashSet<>();
    private Random random;
    private LocalDate oldest;
    private LocalDate start;
    private List<Line> table = List.of();
    private boolean filters;
    private int made;

    static Stream<Arguments> combinations() {
        String few =
                "KEYED/(DUCKDB|DELTA)|KEYLESS/POSTGRES|HIDDEN/ICEBERG|PARTITIONED/DUCKDB|SNAPSHOT/POSTGRES";
        String chosen =
                System.getProperty(
                        "nights.only", System.getProperty("nights") == null ? few : ".*");
        List<Arguments> all = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            Stream.of(DestinationKind.values())
                    .filter(place -> (kind + "/" + place).matches(chosen))
                    .forEach(place -> all.add(Arguments.of(place, kind)));
        }
        return all.stream();
    }

    @Test
    void everyDayIsRightWithinItsBoundAndNoRowIsLost() {
        random =
                new Random(
                        Long.getLong("nights.seed", 1)
                                + 7L * kind.ordinal()
                                + destination.ordinal());
        fillReport();
        model.shows(clock.today(), shown(line -> true));
        assertThat(runAndAnswer().status()).isEqualTo(DONE);
        tenant.faults().share(0.02, random.nextLong());
        for (int night = 1; night <= NIGHTS; night++) {
            clock.advance(Duration.ofDays(1));
            IntStream.range(0, 6).forEach(n -> edit());
            if (night % 4 == 2) {
                purge();
            }
            start = night == NIGHTS / 4 ? start.minusDays(30) : start;
            filters |= night == NIGHTS * 3 / 4;
            lines.values().stream()
                    .filter(line -> filters && line.amount() == FILTERED_AMOUNT)
                    .forEach(line -> lastRejected.put(line.id(), clock.today()));
            play(night);
        }
    }

    private void play(int night) {
        int trouble = night == NIGHTS ? -1 : random.nextInt(16);
        Predicate<String> visible = id -> trouble != 0 || id.endsWith("0");
        journal.showAll().hideRows(row -> !visible.test(row.get("Line_ID", String.class)));
        model.shows(clock.today(), shown(line -> visible.test(line.id())));
        if (trouble == 1 || trouble == 2) {
            return;
        }
        AtomicInteger untilTrouble = new AtomicInteger(1 + random.nextInt(6));
        Thread running = Thread.currentThread();
        if (trouble == 3) {
            tenant.beforeRequest(
                    request -> {
                        if (untilTrouble.decrementAndGet() == 0) {
                            running.interrupt();
                        }
                    });
        } else if (trouble == 4) {
            LocalDate today = clock.today();
            tenant.faults()
                    .when(
                            request ->
                                    today.equals(clock.today())
                                            && untilTrouble.decrementAndGet() == 0,
                            1,
                            Fault.notAuthorized());
        }
        Result result = runAndAnswer();
        tenant.clearHooks();
        Thread.interrupted();
        if (trouble < 0 || trouble > 4) {
            result.expect(DONE);
        }
        judge(result.status() == DONE);
    }

    private void judge(boolean hasSucceeded) {
        LocalDate night = clock.today();
        List<String> stored =
                query("SELECT table_name FROM information_schema.tables")
                                .contains("journal_removed")
                        ? query(select("journal") + " UNION ALL " + select("journal_removed"))
                        : query(select("journal"));
        table = linesOf("journal", stored);
        if (hasSucceeded) {
            assertThat(model.lateRows(night, table, this::bound)).as("on %s", night).isEmpty();
        }
        assertThat(
                        model.lostRows(
                                night,
                                table,
                                linesOf("journal_removed", stored),
                                line -> kind == Kind.KEYLESS ? line : line.id(),
                                this::mayGo))
                .as("lost by %s", night)
                .isEmpty();
        if (kind == Kind.KEYED || kind == Kind.KEYLESS) {
            assertThat(model.purged()).as("purged, on %s", night).allMatch(table::contains);
        }
    }

    private boolean mayGo(Line line, LocalDate lastStored) {
        boolean isFiltered =
                !lastRejected.getOrDefault(line.id(), LocalDate.MIN).isBefore(lastStored);
        return isFiltered
                || (kind == Kind.SNAPSHOT && lastStored.isBefore(clock.today().minusDays(34)));
    }

    /** By how many days the rows of a day may lag. */
    private int bound(LocalDate day) {
        long age = ChronoUnit.DAYS.between(day, clock.today());
        return switch (kind) {
            case SNAPSHOT -> 0;
            case HIDDEN -> 7;
            case PARTITIONED -> age <= 3 ? 0 : 35;
            case KEYED, KEYLESS -> age <= 14 ? 0 : age <= 90 ? 7 : 35;
        };
    }

    private Result runAndAnswer() {
        writeFile();
        Result result = tryRun();
        boolean isNews =
                (result.messages().contains("Set deletes.purged")
                                && settings.add("deletes.purged: keep"))
                        || (result.messages().contains("Set deletes.sweep-range")
                                && settings.add("deletes.sweep-range: all"));
        return isNews ? runAndAnswer() : result;
    }

    private void writeFile() {
        List<String> all = new ArrayList<>(settings);
        if (filters) {
            all.add("row_filter: Amount <> " + FILTERED_AMOUNT);
        }
        all.add(kind == Kind.KEYLESS ? "primary_keys: []" : "primary_keys: [Line_ID]");
        String from = ": '{ coalesce(current_offset(), date(\"" + start + "\")) }'";
        if (kind == Kind.PARTITIONED) {
            all.addAll(
                    List.of(
                            "partition.on_day.prompt: On",
                            "partition.on_day.from: " + start,
                            "partition.on_day.every: day"));
        } else if (kind == Kind.HIDDEN) {
            all.add("sequence_by: []");
        }
        if (kind == Kind.PARTITIONED || kind == Kind.SNAPSHOT) {
            snapshot(all.toArray(String[]::new));
        } else {
            incrementalWith(List.of("From" + from, UP_TO_TODAY), all.toArray(String[]::new));
        }
    }

    private void fillReport() {
        String filtered = kind == Kind.HIDDEN ? "Changed" : "Posted";
        journal =
                tenant.addReport(
                        Report.named("Nights")
                                .columns(
                                        Column.text("Line_ID"),
                                        Column.date("Posted"),
                                        Column.decimal("Amount"),
                                        Column.date("Changed").notShown(),
                                        Column.text("Day").notShown())
                                .key("Line_ID")
                                .prompts(
                                        Prompt.dateFrom("From", filtered),
                                        Prompt.dateTo("To", filtered),
                                        Prompt.value("On", "Day"))
                                .build());
        int days = kind == Kind.PARTITIONED ? 70 : 400;
        oldest = clock.today().minusDays(days);
        start = oldest.plusDays(30);
        IntStream.range(0, 300).forEach(n -> write("L" + made++, anyDay()));
        int ballast =
                kind == Kind.HIDDEN
                        ? 10_001
                        : kind == Kind.KEYED || kind == Kind.KEYLESS ? BALLAST : 0;
        for (int n = 0; n < ballast; n++) {
            journal.put(
                    ReportRow.of(
                            "Line_ID",
                            "ballast" + n,
                            "Posted",
                            clock.today().minusDays(200),
                            "Amount",
                            1,
                            "Changed",
                            start));
        }
    }

    private void edit() {
        Line line = List.copyOf(lines.values()).get(random.nextInt(lines.size()));
        switch (random.nextInt(7)) {
            case 0 -> write("L" + made++, clock.today());
            case 1 -> write("L" + made++, anyDay());
            case 2 -> write(line.id(), line.day());
            case 3 -> write(line.id(), clock.today());
            case 4 -> write(line.id(), anyDay());
            default -> journal.delete(lines.remove(line.id()).id());
        }
    }

    private void purge() {
        oldest = oldest.plusDays(kind == Kind.PARTITIONED ? 3 : Math.max(4, 100 / NIGHTS * 2));
        List<Line> old =
                lines.values().stream().filter(line -> line.day().isBefore(oldest)).toList();
        old.forEach(line -> journal.delete(lines.remove(line.id()).id()));
        model.purges(old.stream().filter(line -> line.amount() != FILTERED_AMOUNT).toList(), table);
    }

    private void write(String id, LocalDate day) {
        Line line =
                new Line(
                        id,
                        day,
                        random.nextInt(20) == 0 ? FILTERED_AMOUNT : 100 + random.nextInt(100_000));
        lines.put(id, line);
        journal.put(
                ReportRow.of(
                        "Line_ID",
                        id,
                        "Posted",
                        day,
                        "Amount",
                        line.amount(),
                        "Changed",
                        clock.today(),
                        "Day",
                        day.toString()));
    }

    private LocalDate anyDay() {
        return oldest.plusDays(
                random.nextInt(1 + (int) ChronoUnit.DAYS.between(oldest, clock.today())));
    }

    private Set<Line> shown(Predicate<Line> visible) {
        boolean hasStart = kind != Kind.HIDDEN && kind != Kind.SNAPSHOT;
        return lines.values().stream()
                .filter(visible)
                .filter(line -> !hasStart || !line.day().isBefore(start))
                .filter(line -> !filters || line.amount() != FILTERED_AMOUNT)
                .collect(Collectors.toSet());
    }

    private static String select(String name) {
        return "SELECT '%1$s', \"Line_ID\", \"Posted\", CAST(\"Amount\" AS int) FROM fin.%1$s WHERE \"Line_ID\" LIKE 'L%%'"
                .formatted(name);
    }

    private static List<Line> linesOf(String name, List<String> rows) {
        return rows.stream()
                .map(row -> row.split(" "))
                .filter(row -> row[0].equals(name))
                .map(row -> new Line(row[1], day(row[2]), Integer.parseInt(row[3])))
                .toList();
    }
}
