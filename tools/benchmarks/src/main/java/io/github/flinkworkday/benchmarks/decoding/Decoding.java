package io.github.flinkworkday.benchmarks.decoding;

import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.result.Cost;
import io.github.flinkworkday.benchmarks.result.Figure;
import io.github.flinkworkday.benchmarks.result.Target;
import io.github.flinkworkday.connector.format.RowLayout;
import io.github.flinkworkday.simulator.Report;

import org.apache.flink.table.data.RowData;

import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

import static io.github.flinkworkday.benchmarks.Benchmark.requireEqual;
import static java.util.Objects.requireNonNull;

/** From the bytes of a JSON report to {@code RowData}, on one thread. */
public final class Decoding {
    /** Processor time is counted in ticks of 10 ms, so this makes a step half a percent. */
    private static final long ITERATION_MILLIS = 2000;

    private static final long SHORTEST_ITERATION_MILLIS = 100;

    private static final int FORKS = 3;

    private Decoding() {}

    public static List<Figure> measure(Setting setting) throws Exception {
        TimeValue iteration =
                TimeValue.milliseconds(
                        Math.max(
                                SHORTEST_ITERATION_MILLIS,
                                Math.round(ITERATION_MILLIS * setting.scale())));
        List<Figure> figures = new ArrayList<>();
        for (String report : List.of("payroll", "workers")) {
            requireRightRows(report, Decoders.ROWS);
            String work = "Decoding JSON, " + report;
            List<String> decoders =
                    new ArrayList<>(
                            List.of(
                                    "jackson",
                                    "connector",
                                    "connectorWithTypesOfFlinkJson",
                                    "flinkJson"));
            if (report.equals("workers")) {
                decoders.add("threeColumns");
            }
            Function<String, Cost> best = timeInTurns(decoders, report, iteration);
            Cost tokens = best.apply("jackson");
            Cost ours = best.apply("connector");
            Cost sameTypes = best.apply("connectorWithTypesOfFlinkJson");
            Cost flinkJson = best.apply("flinkJson");
            figures.add(
                    Figure.of(
                            work,
                            ours,
                            "Jackson, only visiting tokens",
                            tokens,
                            Target.speedAtLeast(0.8)));
            figures.add(
                    Figure.of(
                            work, sameTypes, "`flink-json`", flinkJson, Target.speedAtLeast(1.5)));
            if (report.equals("workers")) {
                Cost three = best.apply("threeColumns");
                figures.add(
                        Figure.of(
                                work + ", 3 columns",
                                three,
                                "All 60 columns",
                                ours,
                                Target.speedAtLeast(1.5)));
            }
        }
        return figures;
    }

    /** Checks every layout that is timed. */
    static void requireRightRows(String name, int rows) throws Exception {
        Report report = Decoders.sample(name, rows);
        Response response = new Response(report);
        for (RowLayout layout : List.of(response.all, response.three)) {
            requireRows(response, layout, ExpectedRows.of(report, layout.type));
        }
        List<RowData> theirs = new ArrayList<>();
        response.decodeWithFlinkJson(theirs::add);
        requireEqual("Rows from flink-json", theirs.size(), rows);
        requireRows(response, response.likeFlinkJson, theirs);
    }

    private static void requireRows(Response response, RowLayout layout, List<RowData> expected)
            throws IOException {
        List<RowData> ours = new ArrayList<>();
        response.decode(layout, ours::add);
        requireEqual("Rows", ours.size(), expected.size());
        for (int row = 0; row < ours.size(); row++) {
            requireEqual("Row " + row, ours.get(row), expected.get(row));
        }
    }

    /**
     * The best iteration of each decoder, since noise only ever adds time. They take turns, so that
     * a slow minute of the machine's does not fall on one of them alone.
     */
    private static Function<String, Cost> timeInTurns(
            List<String> decoders, String report, TimeValue iteration) throws RunnerException {
        Map<String, Double> nanos = new HashMap<>();
        for (int fork = 0; fork < FORKS; fork++) {
            for (String decoder : decoders) {
                nanos.merge(decoder, timeOneFork(decoder, report, iteration), Math::min);
            }
        }
        return decoder -> new Cost(requireNonNull(nanos.get(decoder)), "ns a row");
    }

    private static double timeOneFork(String decoder, String report, TimeValue iteration)
            throws RunnerException {
        RunResult result =
                new Runner(
                                new OptionsBuilder()
                                        .include(Decoders.class.getName() + "." + decoder + "$")
                                        .param("report", report)
                                        .forks(1)
                                        .jvmArgs("-Xms512m", "-Xmx512m", "-XX:+UseSerialGC")
                                        .mode(Mode.AverageTime)
                                        .warmupIterations(2)
                                        .warmupTime(iteration)
                                        .measurementIterations(3)
                                        .measurementTime(iteration)
                                        .addProfiler(ProcessorTime.class)
                                        .shouldFailOnError(true)
                                        .verbosity(VerboseMode.SILENT)
                                        .build())
                        .runSingle();
        return requireNonNull(result.getSecondaryResults().get(ProcessorTime.LABEL))
                .getStatistics()
                .getMin();
    }
}
