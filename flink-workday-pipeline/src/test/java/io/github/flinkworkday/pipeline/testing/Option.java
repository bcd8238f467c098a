package io.github.flinkworkday.pipeline.testing;

import io.github.flinkworkday.connector.http.Proxies;
import io.github.flinkworkday.pipeline.status.Webhook;

import java.time.LocalDate;
import java.util.List;
import java.util.function.Consumer;

/** What a test can ask of a command. Most stand for the flag of the same name. */
public final class Option {
    public static final Option SWEEP = new Option(given -> given.sweep = true);
    public static final Option FULL_REFRESH = new Option(given -> given.fullRefresh = true);
    public static final Option ALLOW_DELETES = new Option(given -> given.allowDeletes = true);
    public static final Option DRY_RUN = new Option(given -> given.dryRun = true);
    public static final Option ONE_JOB_AT_A_TIME = new Option(given -> given.jobsAtOnce = 1);

    final Consumer<Arguments> effect;

    private Option(Consumer<Arguments> effect) {
        this.effect = effect;
    }

    /** Another file than p.yml. */
    public static Option file(String name) {
        return new Option(given -> given.file = name);
    }

    /** A report to take whole, in place of a file. */
    public static Option url(String url) {
        return new Option(given -> given.url = url);
    }

    /** Makes a run count each stored row so many times. */
    public static Option weighingRows(int weight) {
        return new Option(given -> given.rowWeight = weight);
    }

    public static Option target(String name) {
        return new Option(given -> given.target = name);
    }

    public static Option warehouse(String location) {
        return new Option(given -> given.warehouse = location);
    }

    public static Option only(String table) {
        return new Option(given -> given.tables.add(table));
    }

    public static Option today(String day) {
        return new Option(given -> given.today = LocalDate.parse(day));
    }

    public static Option since(String from) {
        return new Option(given -> given.from = from);
    }

    public static Option between(String from, String to) {
        return new Option(since(from).effect.andThen(given -> given.to = to));
    }

    public static Option partition(String column, String value) {
        return new Option(given -> given.partitions.put(column, List.of(value)));
    }

    public static Option notifying(TestWebhook webhook) {
        return new Option(
                given ->
                        given.webhook =
                                new Webhook(
                                        webhook::url,
                                        Proxies::clientFor,
                                        Webhook.PlainHttp.REFUSED));
    }

    public static Option metricsFile(String name) {
        return new Option(given -> given.metricsFile = name);
    }
}
