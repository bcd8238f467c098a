package io.github.flinkworkday.benchmarks.decoding;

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

/** What JMH times. An operation is one row. */
@State(Scope.Benchmark)
@OperationsPerInvocation(Decoders.ROWS)
public class Decoders {
    /** Too many for the processor to learn their branches by heart. */
    static final int ROWS = 20_000;

    @Param({"payroll", "workers"})
    public String report = "";

    private Response response;

    static Report sample(String name, int rows) {
        return (name.equals("payroll") ? SampleReport.payrollJournal() : SampleReport.workers())
                .rows(rows)
                .generated();
    }

    @Setup
    public void prepare() throws Exception {
        response = new Response(sample(report, ROWS));
    }

    @Benchmark
    public void connector(Blackhole rows) throws IOException {
        response.decode(response.all, rows::consume);
    }

    @Benchmark
    public void threeColumns(Blackhole rows) throws IOException {
        response.decode(response.three, rows::consume);
    }

    @Benchmark
    public void connectorWithTypesOfFlinkJson(Blackhole rows) throws IOException {
        response.decode(response.likeFlinkJson, rows::consume);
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
