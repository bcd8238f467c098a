package io.github.flinkworkday.simulator;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Random;

/** Ready-made WQL data sources of seeded, synthetic rows, with five years of history. */
public final class SampleSources {
    private static final int DAYS = 5 * 366;
    private static final String UPDATED = "lastFunctionallyUpdated";
    private static final List<String> FIRST_NAMES =
            List.of(
                    "Ada",
                    "Ben",
                    "Chlo\u00e9",
                    "Dev",
                    "Eun-ji",
                    "Femi",
                    "Grace",
                    "Hiro",
                    "Ines",
                    "Jo");
    private static final List<String> LAST_NAMES =
            List.of(
                    "Abara",
                    "Berg",
                    "Chen",
                    "de Vries",
                    "Garc\u00eda",
                    "Khan",
                    "McLeod",
                    "O'Neil",
                    "Rossi");
    private static final List<String> JOBS =
            List.of("Accountant", "Analyst", "Designer", "Engineer", "Manager", "Recruiter");
    private static final List<Instance> LOCATIONS = SampleRows.instances("Location", 8);
    private static final List<Instance> ORGANIZATIONS = SampleRows.instances("Organization", 12);
    private static final List<Instance> SUPPLIERS = SampleRows.instances("Supplier", 30);
    private static final List<String> COUNTRIES =
            List.of("Germany", "Japan", "United Kingdom", "United States");

    private final Random random;
    private final LocalDate today;
    private final Report everyone = workers("allWorkers");
    private final Report active = workers("allActiveEmployees");

    private SampleSources(long seed, LocalDate today) {
        this.random = new Random(seed);
        this.today = today;
    }

    /**
     * Serves {@code allWorkers}, which keeps those who left, {@code allActiveEmployees}, {@code
     * locations}, and {@code supplierInvoices}, which needs a filter.
     *
     * @param rows how many workers were ever hired, and how many invoices there are
     * @param today the last day on which anything happens
     */
    public static void addTo(Tenant tenant, long seed, int rows, LocalDate today) {
        SampleSources samples = new SampleSources(seed, today);
        for (int number = 1; number <= rows; number++) {
            samples.addCareer(number);
        }
        Wql wql = tenant.wql();
        for (Report workers : List.of(samples.everyone, samples.active)) {
            wql.serve(workers)
                    .keepEntryHistory()
                    .listFieldAs("worker", "Self referencing instance");
        }
        wql.serve(locations());
        wql.serve(samples.invoices(rows))
                .addFilter("supplierInvoicesFilter", row -> true)
                .addFilter("unpaidInvoicesFilter", row -> !row.get("paid", Boolean.class))
                .requireFilter();
    }

    private static Report workers(String alias) {
        return Report.named(alias)
                .columns(
                        Column.text(DataSource.WORKDAY_ID),
                        Column.instance("worker").withIdTypes("WID", "Employee_ID"),
                        Column.text("employeeID"),
                        Column.text("fullName"),
                        Column.date("hireDate"),
                        Column.date("terminationDate"),
                        Column.bool("workerActive"),
                        Column.instance("location").withIdTypes("WID", "Location_ID"),
                        Column.instance("supervisoryOrganization")
                                .withIdTypes("WID", "Organization_ID"),
                        Column.text("jobTitle"),
                        Column.decimal("FTE"),
                        Column.money("totalBasePay"),
                        Column.multiInstance("email_Work"),
                        Column.dateTime(UPDATED))
                .key("employeeID")
                .prompts(Prompt.asOf("Effective_as_of_Date"))
                .build();
    }

    /** A hire, then a move and a raise every year or two, until the worker leaves. */
    private void addCareer(int number) {
        String id = SampleRows.padded(number, 5);
        String name = pick(FIRST_NAMES) + " " + pick(LAST_NAMES);
        Instance worker = Instance.of(name + " (" + id + ")").withId("Employee_ID", id);
        LocalDate day = today.minusDays(random.nextInt(DAYS));
        int pay = 40_000 + 100 * random.nextInt(800);
        ReportRow row =
                ReportRow.of(
                        DataSource.WORKDAY_ID,
                        worker.wid(),
                        "worker",
                        worker,
                        "employeeID",
                        id,
                        "fullName",
                        name,
                        "hireDate",
                        day,
                        "workerActive",
                        true,
                        "supervisoryOrganization",
                        pick(ORGANIZATIONS),
                        "jobTitle",
                        pick(JOBS),
                        "FTE",
                        pick(List.of("1", "1", "1", "0.8", "0.5")),
                        "email_Work",
                        random.nextInt(10) == 0 ? "" : "e" + id + "@acme.example");
        do {
            row =
                    row.with("location", pick(LOCATIONS))
                            .with("totalBasePay", pay)
                            .with(UPDATED, momentOn(day));
            everyone.hire(day, row);
            active.hire(day, row);
            pay += 100 * random.nextInt(60);
            day = day.plusDays(180 + random.nextInt(540));
        } while (!day.isAfter(today) && random.nextInt(6) > 0);
        if (!day.isAfter(today)) {
            everyone.hire(
                    day,
                    row.with("workerActive", false)
                            .with("terminationDate", day.minusDays(1))
                            .with("FTE", 0)
                            .with(UPDATED, momentOn(day)));
            active.terminate(day, id);
        }
    }

    private static Report locations() {
        Report.Builder report =
                Report.named("locations")
                        .columns(
                                Column.text(DataSource.WORKDAY_ID),
                                Column.text("referenceID"),
                                Column.text("locationName"),
                                Column.text("country"))
                        .key("referenceID");
        for (int i = 0; i < LOCATIONS.size(); i++) {
            Instance location = LOCATIONS.get(i);
            report.row(
                    location.wid(),
                    "L" + SampleRows.padded(i + 1, 2),
                    location.descriptor(),
                    COUNTRIES.get(i % COUNTRIES.size()));
        }
        return report.build();
    }

    private Report invoices(int rows) {
        Report.Builder report =
                Report.named("supplierInvoices")
                        .columns(
                                Column.text("invoiceNumber"),
                                Column.date("invoiceDate"),
                                Column.instance("supplier").withIdTypes("WID", "Supplier_ID"),
                                Column.instance("company").withIdTypes("WID", "Company_ID"),
                                Column.money("invoiceAmount"),
                                Column.bool("paid"),
                                Column.dateTime(UPDATED))
                        .key("invoiceNumber")
                        .prompts(Prompt.instance("company", "company"));
        for (int number = 1; number <= rows; number++) {
            LocalDate day = today.minusDays((long) DAYS * (rows - number) / rows);
            Money amount =
                    new Money(
                            BigDecimal.valueOf(random.nextInt(1_000_000), 2),
                            pick(List.of("USD", "EUR", "GBP")));
            report.row(
                    "INV-" + SampleRows.padded(number, 6),
                    day,
                    pick(SUPPLIERS),
                    pick(SampleRows.COMPANIES),
                    amount,
                    day.isBefore(today.minusDays(45)),
                    momentOn(day));
        }
        return report.build();
    }

    /** Within the day's first minute, so that nothing of today lies in the future. */
    private Instant momentOn(LocalDate day) {
        return Prompt.moment(day).plusMillis(random.nextInt(60_000));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
