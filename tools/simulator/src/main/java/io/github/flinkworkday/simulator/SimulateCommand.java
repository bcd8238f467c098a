package io.github.flinkworkday.simulator;

import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

import javax.annotation.Nullable;

import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs a tenant with the sample reports until the process is stopped or its thread interrupted. */
@Command(
        name = "simulate",
        sortOptions = false,
        sortSynopsis = false,
        abbreviateSynopsis = true,
        showDefaultValues = true,
        header = "Run a simulated Workday tenant on this machine.",
        description = {
            "Serves a payroll journal, a worker report and WQL data sources of seeded, synthetic rows on 127.0.0.1, and prints a line for each request, until you press Ctrl-C.",
            ""
        },
        footer = {
            "",
            "Examples:",
            "  flink-workday simulate --today 2025-02-12 --days 30",
            "  flink-workday simulate --fault-share 0.3 --latency 2s",
            "  flink-workday simulate --saved journal.json --saved journal.xsd",
            "",
            "To edit rows or script faults while it runs: curl 127.0.0.1:8642/simulator"
        })
public final class SimulateCommand implements Callable<Integer> {
    private static final long MOST_EDITABLE_ROWS = 100_000;
    private static final long MOST_SOURCE_ROWS = 10_000;
    private static final long MOST_ROWS = 1_000_000_000;
    private static final int MOST_DAYS = 36_500;
    private static final Pattern DURATION = Pattern.compile("(\\d{1,6}) ?(us|ms|s|min|m)|0");

    @Spec private CommandSpec spec;

    @Option(names = "--port", paramLabel = "PORT", description = "The port; 0 takes any free one.")
    private int port = 8642;

    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "The same seed gives the same rows and faults.")
    private long seed = 1;

    @Option(
            names = "--rows",
            paramLabel = "N",
            description =
                    "Rows in each report. Above 100000 they are generated for each request, and can be added to but not changed. A WQL data source has at most 10000.")
    private long rows = 1000;

    @Option(
            names = "--days",
            paramLabel = "N",
            description = "Days over which the rows are spread.")
    private int days = 90;

    @Option(
            names = "--today",
            paramLabel = "DATE",
            converter = DateConverter.class,
            description =
                    "The last day with rows, as YYYY-MM-DD. Without it, today in Pacific time.")
    @Nullable
    private LocalDate today;

    @Option(names = "--username", paramLabel = "NAME", description = "The integration user.")
    private String username = SignIn.DEFAULT_USERNAME;

    @Option(
            names = "--password",
            paramLabel = "TEXT",
            description = "The user's password. Don't give a real one.")
    private String password = SignIn.DEFAULT_PASSWORD;

    @Option(names = "--client-id", paramLabel = "ID", description = "The OAuth client.")
    private String clientId = SignIn.DEFAULT_CLIENT_ID;

    @Option(names = "--client-secret", paramLabel = "TEXT", description = "The client's secret.")
    private String clientSecret = SignIn.DEFAULT_CLIENT_SECRET;

    @Option(
            names = "--refresh-token",
            paramLabel = "TEXT",
            description = "The client's refresh token.")
    private String refreshToken = SignIn.DEFAULT_REFRESH_TOKEN;

    @Option(
            names = "--saved",
            paramLabel = "FILE",
            showDefaultValue = CommandLine.Help.Visibility.NEVER,
            description =
                    "Also serve a saved response (.json, .xml or .csv) as a report named like the file, or a .xsd file as that report's schema. May be repeated.")
    private List<Path> savedFiles = new ArrayList<>();

    @Option(
            names = "--fault-share",
            paramLabel = "SHARE",
            description =
                    "The share of requests, from 0 to 1, that fail in a way a retry gets over.")
    private double faultShare;

    @Option(
            names = "--latency",
            paramLabel = "TIME",
            converter = DurationConverter.class,
            defaultValue = "0",
            description = "How long a report runs before its first byte, as 250ms or 2s.")
    private Duration latency = Duration.ZERO;

    @Option(
            names = "--latency-per-row",
            paramLabel = "TIME",
            converter = DurationConverter.class,
            defaultValue = "0",
            description = "How much longer for each row, as 100us or 1ms.")
    private Duration latencyPerRow = Duration.ZERO;

    @Option(
            names = "--close-connections",
            paramLabel = "HOW",
            converter = ClosingConverter.class,
            defaultValue = "never",
            description = "Close each connection after its answer: never, announced or silent.")
    private Closing closing = Closing.NEVER;

    @SuppressWarnings("UnusedVariable") // Read by picocli.
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    private boolean help;

    @Override
    public Integer call() {
        require(
                rows >= 0 && rows <= MOST_ROWS,
                "--rows must be between 0 and " + MOST_ROWS + ", not " + rows + ".");
        require(
                days >= 1 && days <= MOST_DAYS,
                "--days must be between 1 and " + MOST_DAYS + ", not " + days + ".");
        require(
                faultShare >= 0 && faultShare <= 1,
                "--fault-share must be between 0 and 1, as 0.3 for 30%, not " + faultShare + ".");
        PrintWriter out = spec.commandLine().getOut();
        try (Tenant tenant = Tenant.builder().port(port).start()) {
            tenant.signIn().user(username, password).client(clientId, clientSecret, refreshToken);
            tenant.limits().latency(latency, latencyPerRow);
            tenant.faults().share(faultShare, seed);
            tenant.closeConnections(closing);
            tenant.afterRequest(request -> print(out, request.toString()));
            tenant.afterTokenRequest(request -> print(out, "token " + request));
            LocalDate lastDay = today == null ? LocalDate.now(TypedValues.PACIFIC) : today;
            LocalDate firstDay = lastDay.minusDays(days - 1L);
            Map<String, String> urls = addSamples(tenant, firstDay, lastDay);
            addSavedFiles(tenant, urls);
            SampleSources.addTo(tenant, seed, (int) Math.min(rows, MOST_SOURCE_ROWS), lastDay);
            print(out, introduction(tenant, urls, firstDay, lastDay));
            new CountDownLatch(1).await();
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), e.getMessage(), e);
        } catch (UncheckedIOException e) {
            print(spec.commandLine().getErr(), String.valueOf(e.getMessage()));
            return 1;
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
        return 0;
    }

    private Map<String, String> addSamples(Tenant tenant, LocalDate firstDay, LocalDate lastDay) {
        Map<String, String> urls = new LinkedHashMap<>();
        for (SampleReport sample : List.of(SampleReport.payrollJournal(), SampleReport.workers())) {
            sample.seed(seed).rows(rows).between(firstDay, lastDay);
            Report report =
                    tenant.addReport(
                            rows <= MOST_EDITABLE_ROWS ? sample.editable() : sample.generated());
            urls.put(report.name(), report.url());
        }
        return urls;
    }

    private void addSavedFiles(Tenant tenant, Map<String, String> urls) {
        Map<String, Path> schemas = new LinkedHashMap<>();
        Set<String> saved = new HashSet<>();
        for (Path file : savedFiles) {
            String fileName = String.valueOf(file.getFileName());
            String name = fileName.replaceFirst("(?<=.)\\.[^.]*$", "");
            if (fileName.toLowerCase(Locale.ROOT).endsWith(".xsd")) {
                schemas.put(name, file);
            } else {
                require(
                        !urls.containsKey(name),
                        "There is already a report named " + name + ". Rename " + file + ".");
                urls.put(name, tenant.addSavedReport(name, file));
                saved.add(name);
            }
        }
        schemas.forEach(
                (name, file) -> {
                    require(
                            saved.contains(name),
                            "The schema "
                                    + file
                                    + " needs a saved response of the same name, such as "
                                    + name
                                    + ".json.");
                    tenant.addSavedSchema(name, file);
                });
    }

    private String introduction(
            Tenant tenant, Map<String, String> urls, LocalDate firstDay, LocalDate lastDay) {
        List<String> lines = new ArrayList<>();
        lines.add(
                "Reports (the samples have "
                        + rows
                        + " rows from "
                        + firstDay
                        + " to "
                        + lastDay
                        + "; prompts Date_Start and Date_End):");
        urls.values().forEach(url -> lines.add("  " + url));
        lines.add("WQL:     " + tenant.wql().url());
        lines.add("         data sources " + String.join(", ", tenant.wql().aliases()));
        lines.add(
                "Basic:   username "
                        + username
                        + ", password "
                        + shown(password, SignIn.DEFAULT_PASSWORD));
        lines.add("OAuth:   " + tenant.signIn().tokenUrl());
        lines.add(
                "         client id "
                        + clientId
                        + ", secret "
                        + shown(clientSecret, SignIn.DEFAULT_CLIENT_SECRET)
                        + ", refresh token "
                        + shown(refreshToken, SignIn.DEFAULT_REFRESH_TOKEN));
        lines.add("Control: " + tenant.baseUrl() + ControlService.ROOT);
        lines.add("Ready. Press Ctrl-C to stop.");
        return String.join(System.lineSeparator(), lines);
    }

    private static String shown(String secret, String publishedDefault) {
        return secret.equals(publishedDefault) ? secret : "as given";
    }

    private static void print(PrintWriter out, String line) {
        out.println(line);
        out.flush();
    }

    private void require(boolean condition, String message) {
        if (!condition) {
            throw new ParameterException(spec.commandLine(), message);
        }
    }

    static final class DateConverter implements CommandLine.ITypeConverter<LocalDate> {
        @Override
        public LocalDate convert(String text) {
            try {
                return LocalDate.parse(text);
            } catch (DateTimeException e) {
                throw new TypeConversionException(
                        "'" + text + "' is not a date such as 2025-02-12");
            }
        }
    }

    static final class DurationConverter implements CommandLine.ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            Matcher time = DURATION.matcher(text);
            if (!time.matches()) {
                throw new TypeConversionException(
                        "'" + text + "' is not a time such as 100us, 250ms, 2s or 1min");
            }
            if (time.group(1) == null) {
                return Duration.ZERO;
            }
            ChronoUnit unit =
                    switch (time.group(2)) {
                        case "us" -> ChronoUnit.MICROS;
                        case "ms" -> ChronoUnit.MILLIS;
                        case "s" -> ChronoUnit.SECONDS;
                        default -> ChronoUnit.MINUTES;
                    };
            return Duration.of(Long.parseLong(time.group(1)), unit);
        }
    }

    static final class ClosingConverter implements CommandLine.ITypeConverter<Closing> {
        @Override
        public Closing convert(String text) {
            try {
                return Closing.valueOf(text.toUpperCase(Locale.ROOT));
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(
                        "'" + text + "' is not never, announced or silent");
            }
        }
    }
}
