package io.github.flinkworkday.simulator;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A wide, sparse worker report: 6 columns that are always filled, and 54 that mostly aren't. */
final class WorkerRows extends SampleRows {
    private static final int DENSE = 6;
    private static final int FILLED_PERCENT = 25;
    private static final List<Column> COLUMNS = allColumns();
    private static final List<String> NAMES = Column.names(COLUMNS);
    private static final List<List<?>> POOLS =
            pool(COLUMNS.size(), i -> i < DENSE ? List.of() : choices(COLUMNS.get(i)));

    WorkerRows(long seed) {
        super(seed);
    }

    private static List<Column> allColumns() {
        List<Column> columns =
                new ArrayList<>(
                        List.of(
                                Column.text("Employee_ID"),
                                Column.text("Worker"),
                                Column.date("Effective_Date"),
                                Column.dateTime(LAST_CHANGED),
                                Column.instance("Company"),
                                Column.bool("Active")));
        add(
                columns,
                Column.Type.TEXT,
                "Business_Title Email_-_Work Email_-_Home Phone_-_Work Phone_-_Mobile Preferred_Name Address_Line_1 Address_Line_2 City Postal_Code Badge_Number Desk Legacy_ID Position_ID Termination_Reason Leave_Type");
        add(
                columns,
                Column.Type.INSTANCE,
                "Cost_Center Location Job_Profile Job_Family Management_Level Supervisory_Organization Pay_Group Worker_Type Time_Type Compensation_Grade");
        add(
                columns,
                Column.Type.DATE,
                "Hire_Date Original_Hire_Date Seniority_Date Probation_End_Date Contract_End_Date Termination_Date Leave_Start_Date Last_Review_Date");
        add(
                columns,
                Column.Type.DECIMAL,
                "FTE__ Target__ Scheduled_Weekly_Hours Compa-Ratio Years_of_Service Leave_Balance");
        add(columns, Column.Type.BOOLEAN, "On_Leave Is_Manager Is_Rehire Remote Exempt");
        add(columns, Column.Type.MONEY, "Base_Pay Allowance");
        add(columns, Column.Type.MULTI_INSTANCE, "Skills Languages");
        add(columns, Column.Type.DATE_TIME, "Last_Sign_In Hire_Completed");
        columns.add(Column.richText("Job_Description"));
        columns.add(
                Column.group(
                        "Certifications_group",
                        Column.instance("Certification"),
                        Column.date("Issued")));
        columns.add(Column.group("Benefits", Column.text("Plan"), Column.decimal("Coverage")));
        return List.copyOf(columns);
    }

    private static void add(List<Column> columns, Column.Type type, String names) {
        Stream.of(names.split(" ")).forEach(name -> columns.add(Column.of(name, type)));
    }

    private static List<?> choices(Column column) {
        String label = column.name().replaceAll("[_-]+", " ").trim();
        return switch (column.type()) {
            case TEXT ->
                    pool(
                            64,
                            i ->
                                    label
                                            + " "
                                            + padded(i + 1, 3)
                                            + (i % 8 == 0 ? "; Z\u00fcrich" : ""));
            case RICH_TEXT ->
                    pool(
                            8,
                            i ->
                                    "<p>Plans &amp; runs <b>programme "
                                            + (i + 1)
                                            + "</b>.</p>\n<ul><li>On site</li></ul>");
            case DECIMAL -> pool(64, i -> new BigDecimal(7 * i + 1).divide(new BigDecimal(4)));
            case BOOLEAN -> List.of(true, false);
            case DATE -> pool(64, i -> LocalDate.of(2015, 1, 5).plusDays(53L * i));
            case DATE_TIME ->
                    pool(
                            64,
                            i ->
                                    Instant.parse("2024-01-08T17:00:00Z")
                                            .plusMillis(480_060_500L * i));
            case MONEY ->
                    pool(
                            64,
                            i ->
                                    new Money(
                                            BigDecimal.valueOf(4_000_000L + 123_450L * i, 2),
                                            i % 4 == 0 ? "EUR" : "USD"));
            case INSTANCE -> instances(label, 20);
            case MULTI_INSTANCE -> {
                List<Instance> all = instances(label, 12);
                yield pool(27, i -> List.copyOf(all.subList(i / 3, i / 3 + 1 + i % 3)));
            }
            case GROUP -> {
                List<String> names = Column.names(column.members());
                List<List<?>> members = pool(names.size(), i -> choices(column.members().get(i)));
                yield pool(
                        16,
                        i ->
                                pool(
                                        1 + i % 2,
                                        member ->
                                                new ReportRow(
                                                        names,
                                                        members.stream()
                                                                .map(
                                                                        values ->
                                                                                values.get(
                                                                                        i + member))
                                                                .toArray())));
            }
        };
    }

    @Override
    String dateColumn() {
        return "Effective_Date";
    }

    @Override
    String keyColumn() {
        return "Employee_ID";
    }

    @Override
    List<Column> columns() {
        return COLUMNS;
    }

    @Override
    ReportRow row(long number, LocalDate day, Instant changed) {
        String id = padded(number, 8);
        Object[] dense = {
            id,
            "Worker ".concat(id),
            day,
            changed,
            pick(number, 0, COMPANIES),
            draw(number, 1, 10) > 0
        };
        Object[] values = Arrays.copyOf(dense, NAMES.size());
        for (int field = DENSE; field < values.length; field++) {
            if (draw(number, field, 100) < FILLED_PERCENT) {
                values[field] = pick(number, 128 + field, POOLS.get(field));
            }
        }
        return new ReportRow(NAMES, values);
    }
}
