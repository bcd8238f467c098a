package io.github.flinkworkday.simulator;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;

/** A payroll journal of about 600 bytes of JSON a row. */
final class PayrollRows extends SampleRows {
    private static final Column LINES =
            Column.group("Lines_group", Column.instance("Account"), Column.decimal("Percent"));
    private static final List<Column> COLUMNS =
            List.of(
                    Column.text("Journal_ID"),
                    Column.date("Journal_Date"),
                    Column.decimal("Amount"),
                    Column.text("Currency"),
                    Column.instance("Company"),
                    Column.instance("Cost_Center"),
                    Column.text("Employee_ID"),
                    Column.instance("Worker"),
                    Column.instance("Pay_Group"),
                    Column.instance("Pay_Component"),
                    Column.text("Journal_Source"),
                    Column.decimal("Hours"),
                    Column.bool("Posted"),
                    Column.text("Memo"),
                    Column.multiInstance("Worktags"),
                    Column.dateTime(LAST_CHANGED),
                    LINES);
    private static final List<String> NAMES = Column.names(COLUMNS);

    private static final List<String> CURRENCIES = List.of("USD", "USD", "EUR", "GBP");
    private static final List<String> EMPLOYEE_IDS = pool(500, i -> padded(i + 1, 5));
    private static final List<Instance> WORKERS =
            EMPLOYEE_IDS.stream()
                    .map(id -> Instance.of("Worker " + id).withId("Employee_ID", id))
                    .toList();
    private static final List<Instance> PAY_GROUPS = instances("Pay Group", 6);
    private static final List<Instance> PAY_COMPONENTS = instances("Pay Component", 24);
    private static final List<String> SOURCES =
            List.of(
                    "Payroll Actual Accrual",
                    "Payroll Forward Accrual",
                    "Payroll Accounting Adjustment");
    private static final List<BigDecimal> HOURS =
            pool(320, i -> new BigDecimal(i + 1).divide(new BigDecimal(4)));
    private static final List<String> MEMOS =
            List.of(
                    "Regular pay for the period, as calculated and approved in the scheduled run",
                    "Overtime; approved after the period closed; charged to the home cost center",
                    "Prime d'anciennet\u00e9 pour la p\u00e9riode, Z\u00fcrich \u2192 \u6771\u4eac, r\u00e9gularis\u00e9e en \u20ac",
                    "Retroactive change of rate, marked \"urgent\"\nSecond line: R&D <shared> costs");
    private static final List<Instance> TAGS = instances("Project", 12);
    private static final List<List<Instance>> WORKTAGS =
            pool(27, i -> List.copyOf(TAGS.subList(i / 3, i / 3 + 1 + i % 3)));
    private static final List<Instance> ACCOUNTS = instances("Ledger Account", 16);
    private static final List<List<ReportRow>> SPLITS = pool(48, PayrollRows::lines);

    PayrollRows(long seed) {
        super(seed);
    }

    private static List<ReportRow> lines(int variant) {
        List<Integer> shares =
                List.of(List.of(100), List.of(60, 40), List.of(50, 25, 25)).get(variant % 3);
        return pool(
                shares.size(),
                line ->
                        ReportRow.of(
                                "Account",
                                ACCOUNTS.get((variant + line) % ACCOUNTS.size()),
                                "Percent",
                                new BigDecimal(shares.get(line))));
    }

    @Override
    String dateColumn() {
        return "Journal_Date";
    }

    @Override
    String keyColumn() {
        return "Journal_ID";
    }

    @Override
    List<Column> columns() {
        return COLUMNS;
    }

    @Override
    ReportRow row(long number, LocalDate day, Instant changed) {
        int worker = draw(number, 0, WORKERS.size());
        return new ReportRow(
                NAMES,
                new Object[] {
                    "J".concat(padded(number, 8)),
                    day,
                    BigDecimal.valueOf(draw(number, 1, 1_000_000) - 100_000L, 2),
                    pick(number, 2, CURRENCIES),
                    pick(number, 3, COMPANIES),
                    pick(number, 4, COST_CENTERS),
                    EMPLOYEE_IDS.get(worker),
                    WORKERS.get(worker),
                    pick(number, 5, PAY_GROUPS),
                    pick(number, 6, PAY_COMPONENTS),
                    pick(number, 7, SOURCES),
                    draw(number, 8, 4) == 0 ? null : pick(number, 9, HOURS),
                    draw(number, 10, 10) > 0,
                    draw(number, 11, 8) == 0 ? null : pick(number, 12, MEMOS),
                    draw(number, 13, 8) == 0 ? null : pick(number, 14, WORKTAGS),
                    changed,
                    pick(number, 15, SPLITS)
                });
    }
}
