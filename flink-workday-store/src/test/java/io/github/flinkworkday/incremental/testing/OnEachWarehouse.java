package io.github.flinkworkday.incremental.testing;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.Remedy;

import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

/** Runs a class's tests on DuckDB and on PostgreSQL, each test in a schema of its own. */
@ParameterizedClass(name = "{0}")
@MethodSource("engines")
public abstract class OnEachWarehouse {
    protected static TestWarehouse db;

    @TempDir private static Path folder;

    @Parameter protected TestWarehouse.Engine engine;
    protected String schema;

    /** Run with {@code -Dengines=POOLED} to put every suite behind PgBouncer. */
    static Stream<TestWarehouse.Engine> engines() {
        return Stream.of(System.getProperty("engines", "DUCKDB,POSTGRES").split(","))
                .map(TestWarehouse.Engine::valueOf);
    }

    @BeforeParameterizedClassInvocation
    static void open(TestWarehouse.Engine engine) throws Exception {
        db = null;
        db = new TestWarehouse(engine, Files.createTempDirectory(folder, "warehouse"));
    }

    @AfterParameterizedClassInvocation
    static void close() throws SQLException {
        if (db != null) {
            db.close();
        }
    }

    @BeforeEach
    void createSchema() {
        schema = db.newSchema();
    }

    /** Asserts that the action fails with our exception, of this kind and with these words. */
    public static void assertRefused(
            IncrementalLoadException.Kind kind, ThrowingCallable action, String... words) {
        IncrementalLoadException ours = failureOf(action);
        assertThat(ours.getMessage()).contains(words);
        assertThat(ours.getKind()).isEqualTo(kind);
    }

    /** As {@link #assertRefused}, for a failure with a remedy. The column may be null. */
    public static void assertRemedy(
            Remedy remedy, String column, ThrowingCallable action, String... words) {
        IncrementalLoadException ours = failureOf(action);
        assertThat(ours.getProblem()).contains(words).doesNotContain(remedy.sentence());
        assertThat(ours.getMessage()).isEqualTo(ours.getProblem() + " " + remedy.sentence());
        assertThat(ours.getRemedy()).isEqualTo(remedy);
        assertThat(ours.getColumn()).isEqualTo(column);
    }

    public static IncrementalLoadException failureOf(ThrowingCallable action) {
        Throwable failure = catchThrowable(action);
        assertThat(failure).as("the failure").isNotNull();
        return IncrementalLoadException.findIn(failure)
                .orElseThrow(() -> new AssertionError(failure));
    }
}
