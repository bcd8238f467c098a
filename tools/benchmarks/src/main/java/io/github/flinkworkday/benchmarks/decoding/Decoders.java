package io.github.flinkworkday.benchmarks.decoding;

import io.github.flinkworkday.connector.format.RowLayout;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.SampleReport;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

import java.io.IOException;
import java.util.List;
import java.util.Set;

/** What JMH times. An operation is one row. */
@State(Scope.Benchmark)
@OperationsPerInvocation(Decoders.ROWS)
public class Decoders {
    /** Too many for the processor to learn their branches by heart. */
    static final int ROWS = 20_000;

    static final List<String> THREE_COLUMNS = List.of("Employee_ID", "Effective_Date", "Base_Pay");

    @Param({"payroll", "workers"})
    public String report = "";

    private Response response;
    private RowLayout all;
    private RowLayout three;
    private RowLayout likeFlinkJson;

    static Report sample(String name, int rows) {
        return (name.equals("payroll") ? SampleReport.payrollJournal() : SampleReport.workers())
                .rows(rows)
                .generated();
    }

    @Setup
    public void prepare() throws Exception {
        response = new Response(sample(report, ROWS));
        all = response.layout(Set.of());
        likeFlinkJson = response.layout(Response.TEXT_FOR_FLINK_JSON);
        three = all.reading(THREE_COLUMNS, false);
    }

    @Benchmark
    public void connector(Blackhole rows) throws IOException {
        response.decode(all, rows::consume);
    }

    @Benchmark
    public void threeColumns(Blackhole rows) throws IOException {
        response.decode(three, rows::consume);
    }

    @Benchmark
    public void connectorWithTypesOfFlinkJson(Blackhole rows) throws IOException {
        response.decode(likeFlinkJson, rows::consume);
    }

    @Benchmark
    public void flinkJson(Blackhole rows) throws IOException {
        response.decodeWithFlinkJson(rows::consume);
    }

    @Benchmark
    public long jackson() throws IOException {
        return response.countTokens();
    }
}
