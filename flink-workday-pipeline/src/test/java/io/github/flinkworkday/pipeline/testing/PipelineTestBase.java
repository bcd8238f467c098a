package io.github.flinkworkday.pipeline.testing;

import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.pipeline.Surroundings;
import io.github.flinkworkday.pipeline.describe.Describer;
import io.github.flinkworkday.pipeline.describe.Description;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.testing.TestPostgres;

import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;

import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

import static java.util.Objects.requireNonNullElse;

/**
 * Drives the pipeline's entry points. A test fills the report, writes the file, and runs it:
 *
 * <pre>{@code
 * put("A 03-09 1");
 * incremental("cursor.lookback: 3 d");
 * assertThat(run().summary(UPDATE, INSERTED)).isEqualTo("increment 1");
 * journal.delete("A");
 * assertThat(tryRun(FULL_REFRESH).expect(NEEDS_A_PERSON).messages()).contains("--allow-deletes");
 * assertThat(rows()).containsExactly("A 03-09 1");
 * }</pre>
 *
 * <p>Each command begins with an empty log of the tenant's requests.
 */
public abstract class PipelineTestBase extends JournalFixture {
    private volatile Transcript latest;

    /** A run that must succeed. */
    protected Result run(Option... options) {
        return tryRun(options).expect(ExitStatus.DONE);
    }

    /** Gives a line for each update, as {@code fin.journal increment done}. */
    protected Result tryRun(Option... options) {
        return perform(options, Command::run);
    }

    /** Gives a line for each finding, as {@code key warning: ...}. */
    protected Result check(Option... options) {
        return perform(options, Command::check);
    }

    /** Gives a line for each difference, as {@code fin.journal different KEY COLUMNS}. */
    protected Result verify(Option... options) {
        return perform(options, Command::verify);
    }

    /** Gives a line for each table, as {@code fin.journal failed: ...}. */
    protected Result status(Option... options) {
        return perform(options, Command::status);
    }

    protected Description describe(String url, String... key) {
        tenant.clearRequests();
        Describer.Hints hints = new Describer.Hints(List.of(key), null, null, null);
        return new Describer(url, Map.of(), hints, surroundings()).describe();
    }

    /** Runs a query in Flink SQL, and gives the values of each row. */
    protected List<List<Object>> select(String createTable, String query) {
        TableEnvironment sql = TableEnvironment.create(new SharedCluster.Jobs(1).configuration());
        sql.executeSql(createTable);
        List<List<Object>> rows = new ArrayList<>();
        for (Iterator<Row> result = sql.executeSql(query).collect(); result.hasNext(); ) {
            Row row = result.next();
            rows.add(IntStream.range(0, row.getArity()).mapToObj(row::getField).toList());
        }
        return rows;
    }

    /** How a step that may throw ends, in the user's words. */
    protected Result attempt(Runnable step) {
        return perform(new Option[0], command -> step.run());
    }

    /** The file's tables, for the entry points that take nothing else. */
    protected List<PipelineTable> tables(Option... options) {
        try (Transcript transcript = new Transcript()) {
            return command(options, transcript).tables();
        }
    }

    protected void rewind(String table, String mark) {
        Destination tables = Command.destinationAt(address(location()));
        tables.setMark(TableName.parse(table, tables.defaultSchema()), null, mark, ZoneOffset.UTC);
    }

    protected void reset(String table) {
        rewind(table, null);
    }

    /** How many tables the latest command is done with so far. */
    protected int tablesEnded() {
        return latest == null ? 0 : latest.tablesEnded.get();
    }

    private Result perform(Option[] options, Consumer<Command> step) {
        tenant.clearRequests();
        try (Transcript transcript = new Transcript()) {
            latest = transcript;
            try {
                step.accept(command(options, transcript));
            } catch (RuntimeException e) {
                transcript.stopped(Failures.explain(e));
            }
            return transcript.result();
        }
    }

    private Command command(Option[] options, Transcript transcript) {
        Arguments given = new Arguments(options);
        return new Command(
                given,
                address(requireNonNullElse(given.warehouse, location())),
                surroundings(),
                transcript);
    }

    private Address address(String location) {
        Address address = new Address(location, folder, null, null);
        return destination == DestinationKind.POSTGRES
                ? address.orSigningInAs(TestPostgres.USERNAME, TestPostgres.PASSWORD)
                : address;
    }

    private Surroundings surroundings() {
        return new Surroundings(environment, folder, clock);
    }
}
