package io.github.flinkworkday.benchmarks.decoding;

import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.result.Cost;
import io.github.flinkworkday.benchmarks.result.Figure;
import io.github.flinkworkday.benchmarks.result.Target;
import io.github.flinkworkday.connector.format.RowLayout;

import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

import java.util.ArrayList;
import java.util.List;

import static io.github.flinkworkday.benchmarks.Benchmark.requireEqual;
import static java.util.Objects.requireNonNull;

/** From the bytes of a JSON report to {@code RowData}, on one thread. */
public final class Decoding {
    private static final int RESPONSES_PER_ITERATION = 20;

    private Decoding() {}

    public static List<Figure> measure(Setting setting) throws Exception {
        List<Figure> figures = new ArrayList<>();
        for (String report : List.of("payroll", "workers")) {
            requireSameRows(report, Decoders.ROWS);
            String work = "Decoding JSON, " + report;
            Cost tokens = time("jackson", report);
            Cost ours = time("connector", report);
            Cost sameTypes = time("connectorWithTypesOfFlinkJson", report);
            Cost flinkJson = time("flinkJson", report);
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
                Cost three = time("threeColumns", report);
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

    static void requireSameRows(String report, int rows) throws Exception {
        Response response = new Response(Decoders.sample(report, rows));
        List<RowData> theirs = new ArrayList<>();
        response.decodeWithFlinkJson(theirs::add);
        RowLayout all = response.layout(Response.TEXT_FOR_FLINK_JSON);
        requireEqual("Rows from flink-json", theirs.size(), rows);
        for (RowLayout layout : List.of(all, all.reading(Decoders.THREE_COLUMNS, false))) {
            List<RowData> ours = new ArrayList<>();
            response.decode(layout, ours::add);
            requireEqual("Rows", ours.size(), rows);
            for (int row = 0; row < rows; row++) {
                GenericRowData whole = (GenericRowData) theirs.get(row);
                Object[] expected =
                        layout.type.getFieldNames().stream()
                                .map(name -> whole.getField(all.type.getFieldIndex(name)))
                                .toArray();
                requireEqual("Row " + row, ours.get(row), GenericRowData.of(expected));
            }
        }
    }

    /** The best iteration, since noise only ever adds time. */
    private static Cost time(String decoder, String report) throws RunnerException {
        RunResult result =
                new Runner(
                                new OptionsBuilder()
                                        .include(Decoders.class.getName() + "." + decoder + "$")
                                        .param("report", report)
                                        .forks(1)
                                        .jvmArgs("-Xms512m", "-Xmx512m", "-XX:+UseSerialGC")
                                        // Work rather than time, so that a busy machine warms up as
                                        // far.
                                        .mode(Mode.SingleShotTime)
                                        .warmupIterations(3)
                                        .warmupBatchSize(RESPONSES_PER_ITERATION)
                                        .measurementIterations(4)
                                        .measurementBatchSize(RESPONSES_PER_ITERATION)
                                        .addProfiler(ProcessorTime.class)
                                        .shouldFailOnError(true)
                                        .verbosity(VerboseMode.SILENT)
                                        .build())
                        .runSingle();
        return new Cost(
                requireNonNull(result.getSecondaryResults().get(ProcessorTime.LABEL))
                        .getStatistics()
                        .getMin(),
                "ns a row");
    }
}
