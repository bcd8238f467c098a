package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.cli.bundle.Report;
import io.github.flinkworkday.cli.console.CommandException;
import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.file.WarehouseAddress;
import io.github.flinkworkday.cli.flink.FlinkTarget;
import io.github.flinkworkday.incremental.warehouse.TableName;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** One report of a pipeline, with its options checked and its warehouse chosen. */
public final class Feed {
    final Report report;
    final ReportOptions options;
    final WarehouseAddress address;

    public Feed(Report report, WarehouseAddress address, Invocation invocation, Period period) {
        this.report = report;
        this.options = new ReportOptions(report, invocation, period);
        this.address = address;
    }

    /** The table, as {@code schema.name}. */
    public String name() {
        return report.destination().toString();
    }

    /** Whether a name from the command line, with or without the schema, means this table. */
    public boolean isNamed(String typed) {
        return typed.equalsIgnoreCase(name())
                || typed.equalsIgnoreCase(report.destination().table());
    }

    public boolean isIncremental() {
        return options.isIncremental();
    }

    /**
     * Refuses two reports that would overwrite each other, and a file that a cluster can't reach.
     */
    public static void checkTogether(List<Feed> feeds, FlinkTarget flink) {
        Map<String, Feed> byTable = new HashMap<>();
        for (Feed feed : feeds) {
            boolean isFile = feed.address.file().isPresent();
            if (isFile && !flink.isEmbedded()) {
                throw CommandException.wrongInput(
                        "A cluster can't write to the DuckDB file "
                                + feed.address
                                + ". Pass a PostgreSQL URL as --warehouse, or leave out --cluster.");
            }
            Feed earlier = byTable.put(feed.identity(), feed);
            if (earlier != null) {
                throw feed.report
                        .place()
                        .error(
                                "The report in "
                                        + earlier.report.place()
                                        + " also writes "
                                        + feed.name()
                                        + " in "
                                        + feed.address
                                        + ". Rename one table, or give each catalog a warehouse under warehouses.");
            }
        }
        for (Feed feed : feeds) {
            Feed logged = byTable.get(feed.identity().replaceFirst("_inc$", ""));
            if (logged != null && logged != feed) {
                throw feed.report
                        .place()
                        .error(
                                "%s is the name of the increment log of %s, in %s. Choose another destination_table."
                                        .formatted(
                                                feed.name(), logged.name(), logged.report.place()));
            }
        }
    }

    /** Equal for two reports that write one table. DuckDB ignores letter case. */
    private String identity() {
        return address
                + " "
                + (address.file().isPresent() ? name().toLowerCase(Locale.ROOT) : name());
    }

    TableName table() {
        return TableName.of(report.destination().schema(), report.destination().table());
    }

    Warehouse warehouse() {
        return Warehouse.of(address.url(), address.username(), address.password());
    }

    /** Connecting would create a DuckDB file that is missing. */
    boolean warehouseExists() {
        return address.file().map(Files::exists).orElse(true);
    }

    /** Equal for reports that sign in alike. It holds secrets, so it is for comparing only. */
    Object account() {
        Map<String, String> account = options.values();
        String host = options.endpoint().url.origin();
        account.keySet().removeIf(key -> !key.matches("username|password|oauth\\..*"));
        return List.of(host, account);
    }

    String fullRefreshAdvice() {
        return "Run again with --full-refresh --table %s. That deletes the rows and columns that the report no longer has, and keeps the old table until the new one is whole."
                .formatted(name());
    }

    /**
     * A command on the table's log, which reads no pipeline file and so must be told the warehouse.
     */
    String logCommand(String command, String arguments) {
        return "'flink-workday %s %s%s --warehouse %s'"
                .formatted(command, name(), arguments, address);
    }
}
