package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.connector.http.Proxies;
import io.github.flinkworkday.connector.http.Secret;
import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.status.Watchers;
import io.github.flinkworkday.pipeline.status.Webhook;

import picocli.CommandLine.Option;

import javax.annotation.Nullable;

import java.nio.file.Path;

/**
 * {@code --notify} and {@code --metrics-file}, through which others learn how the tables are doing.
 */
final class WatchOptions {
    @Option(
            names = "--notify",
            paramLabel = "URL",
            description =
                    "Post to this webhook when a table fails, goes stale or recovers. Best given as $${file:PATH} or $${env:NAME}.")
    @Nullable
    private String webhook;

    @Option(
            names = "--notify-insecure",
            description = "Allow that webhook plain http to another host.")
    private boolean insecure;

    @Option(
            names = "--metrics-file",
            paramLabel = "PATH",
            description = "Write the tables' states there, as Prometheus text.")
    @Nullable
    private Path metricsFile;

    Watchers watchers(Invocation invocation, Host host) {
        Webhook.PlainHttp plainHttp =
                insecure ? Webhook.PlainHttp.ALLOWED : Webhook.PlainHttp.REFUSED;
        return new Watchers(
                webhook == null
                        ? null
                        : new Webhook(
                                new Secret("--notify", webhook)::resolve,
                                Proxies::clientFor,
                                plainHttp),
                metricsFile == null ? null : invocation.resolve(metricsFile),
                host);
    }
}
