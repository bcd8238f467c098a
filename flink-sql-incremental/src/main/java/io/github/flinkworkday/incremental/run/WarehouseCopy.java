package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.job.Jobs;
import io.github.flinkworkday.incremental.plan.PlainScan;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.ScalarType;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quote;

/**
 * Fills a scratch table within the warehouse, where a job would only read rows from there and write
 * them back.
 */
final class WarehouseCopy {
    private static final String FIRST_DAY = literal(LocalDate.of(1, 1, 1));
    private static final String LAST_DAY = literal(LocalDate.of(10_001, 1, 1));

    private final Session session;
    private final Jobs jobs;
    private final ScratchTable scratch;

    WarehouseCopy(Session session, Jobs jobs, ScratchTable scratch) {
        this.session = session;
        this.jobs = jobs;
        this.scratch = scratch;
    }

    /** Adds the rows of a query over one table. False, with nothing added, if that takes Flink. */
    boolean add(String query, StoredTable source) {
        if (!scratch.type().getChildren().stream().allMatch(WarehouseCopy::canBeChecked)) {
            return false;
        }
        PlainScan scan = jobs.planOf(query).flatMap(PlainScan::of).orElse(null);
        if (scan == null) {
            return false;
        }
        List<Column> read =
                scan.columns.stream().map(source::requireColumn).collect(Collectors.toList());
        String from =
                scan.hasFilters ? jobs.scanOf(query).orElse(null) : session.sql(source.name());
        if (from == null
                || !read.stream().allMatch(this::isStoredAsFlinkSeesIt)
                || session.dialect().areTooWideToCopy(session, read, from)) {
            return false;
        }
        session.execute(
                String.format(
                        "INSERT INTO %s SELECT %s FROM %s",
                        session.sql(scratch.name()), String.join(", ", scan.values), from));
        return true;
    }

    /**
     * Removes all rows if one has a value that a job might refuse, so that a job can judge and name
     * it.
     */
    boolean keepUnlessInDoubt() {
        StringJoiner doubts = new StringJoiner(" OR ").setEmptyValue("FALSE");
        scratch.type()
                .getFields()
                .forEach(field -> addDoubts(quote(field.getName()), field.getType(), doubts));
        boolean isInDoubt = session.exists(session.sql(scratch.name()) + " WHERE " + doubts);
        if (isInDoubt) {
            session.execute("DELETE FROM " + session.sql(scratch.name()));
        }
        return !isInDoubt;
    }

    private static void addDoubts(String column, LogicalType type, StringJoiner doubts) {
        if (type.is(LogicalTypeFamily.DATETIME)) {
            doubts.add(column + " NOT BETWEEN " + FIRST_DAY + " AND " + LAST_DAY);
        }
        if (type.is(LogicalTypeFamily.TIMESTAMP) && LogicalTypeChecks.getPrecision(type) <= 3) {
            doubts.add("CAST(extract(microseconds FROM " + column + ") AS bigint) % 1000 <> 0");
        } else if (type instanceof DecimalType) {
            // PostgreSQL's NaN is greater than any number.
            DecimalType decimal = (DecimalType) type;
            doubts.add(
                    column
                            + " > "
                            + literal(
                                    new BigDecimal("9".repeat(decimal.getPrecision()))
                                            .movePointLeft(decimal.getScale())));
        }
    }

    private static boolean canBeChecked(LogicalType type) {
        boolean hasTimesWithin =
                !type.getChildren().isEmpty()
                        && LogicalTypeChecks.hasNested(
                                type, part -> part.is(LogicalTypeFamily.DATETIME));
        return !hasTimesWithin
                && !type.is(LogicalTypeFamily.TIME)
                && !ScalarType.needsNanoseconds(type);
    }

    private boolean isStoredAsFlinkSeesIt(Column column) {
        boolean differsInSizeAlone =
                column.type()
                        .isAnyOf(LogicalTypeFamily.CHARACTER_STRING, LogicalTypeFamily.TIMESTAMP);
        return !column.isOpaque()
                && (differsInSizeAlone
                        || session.dialect()
                                .nativeType(column.type())
                                .equals(Optional.of(column.nativeType())));
    }
}
