package io.github.flinkworkday.connector.spec;

import io.github.flinkworkday.connector.budget.RetryPolicy;
import io.github.flinkworkday.connector.config.WorkdayOptions;
import io.github.flinkworkday.connector.config.WorkdayOptions.ClientAuthentication;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.OptionName;
import io.github.flinkworkday.connector.http.Address;
import io.github.flinkworkday.connector.http.BasicSignIn;
import io.github.flinkworkday.connector.http.Endpoint;
import io.github.flinkworkday.connector.http.OAuthSignIn;
import io.github.flinkworkday.connector.http.Secret;
import io.github.flinkworkday.connector.http.SignIn;
import io.github.flinkworkday.connector.http.Transport;
import io.github.flinkworkday.connector.protocol.Protocol;
import io.github.flinkworkday.connector.protocol.raas.Raas;
import io.github.flinkworkday.connector.protocol.wql.Wql;
import io.github.flinkworkday.connector.protocol.wql.WqlQuery;
import io.github.flinkworkday.connector.protocol.wql.WqlUrl;

import org.apache.flink.configuration.ConfigOption;

import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads the options that say where a report is, and how to sign in. */
final class EndpointOptions {
    private static final Duration LONGEST_TIMEOUT = Duration.ofDays(7);

    private EndpointOptions() {}

    static Address address(OptionValues options) {
        return new Address(options.secret(WorkdayOptions.URL).resolve(), allowsInsecure(options));
    }

    /** The one place that chooses a protocol. */
    static Protocol protocol(OptionValues options, Address address) {
        if (options.has(WorkdayOptions.WQL_QUERY)) {
            requireToken(options);
            return new Wql(address, WqlQuery.parse(options.required(WorkdayOptions.WQL_QUERY)));
        } else if (WqlUrl.isAt(address)) {
            throw Errors.settings(
                    "%s is an address of WQL, so it needs a query in %s.",
                    OptionName.URL, WorkdayOptions.WQL_QUERY);
        }
        return new Raas(address);
    }

    /** A password would be sent in vain, and might lock the account. */
    static void requireToken(OptionValues options) {
        if (options.has(WorkdayOptions.PASSWORD)) {
            throw Errors.settings(
                    "WQL takes no password. Sign in with 'oauth.client-id', 'oauth.client-secret' and 'oauth.refresh-token'.");
        }
    }

    static Endpoint endpoint(
            OptionValues options,
            Address address,
            Optional<String> ownTokenUrl,
            Set<String> ownPrompts) {
        RetryPolicy retries =
                new RetryPolicy(
                        options.count(WorkdayOptions.HTTP_MAX_RETRIES, 0),
                        options.duration(WorkdayOptions.HTTP_RETRY_BACKOFF),
                        options.duration(WorkdayOptions.HTTP_MAX_RETRY_BACKOFF),
                        options.duration(WorkdayOptions.HTTP_MAX_RETRY_AFTER),
                        options.duration(WorkdayOptions.HTTP_MAINTENANCE_TIMEOUT));
        return new Endpoint(
                address, signIn(options, ownTokenUrl), transport(options), retries, ownPrompts);
    }

    private static boolean allowsInsecure(OptionValues options) {
        return options.typed(WorkdayOptions.HTTP_ALLOW_INSECURE, "true or false");
    }

    private static SignIn signIn(OptionValues options, Optional<String> ownTokenUrl) {
        options.onlyWith(
                WorkdayOptions.OAUTH_CLIENT_ID,
                WorkdayOptions.OAUTH_REFRESH_TOKEN,
                WorkdayOptions.OAUTH_PRIVATE_KEY_SECRET,
                WorkdayOptions.OAUTH_CLIENT_SECRET,
                WorkdayOptions.OAUTH_TOKEN_URL);
        options.onlyWith(WorkdayOptions.OAUTH_PRIVATE_KEY_SECRET, WorkdayOptions.OAUTH_AUDIENCE);
        options.onlyWith(
                WorkdayOptions.OAUTH_REFRESH_TOKEN,
                WorkdayOptions.OAUTH_CLIENT_AUTHENTICATION,
                WorkdayOptions.OAUTH_STORE_ROTATED_TOKEN);
        if (!options.has(WorkdayOptions.OAUTH_CLIENT_ID)) {
            options.together(WorkdayOptions.USERNAME, WorkdayOptions.PASSWORD);
            return options.has(WorkdayOptions.USERNAME)
                    ? new BasicSignIn(
                            options.secret(WorkdayOptions.USERNAME),
                            options.secret(WorkdayOptions.PASSWORD))
                    : SignIn.none();
        }
        if (Stream.of(
                                        WorkdayOptions.PASSWORD,
                                        WorkdayOptions.OAUTH_REFRESH_TOKEN,
                                        WorkdayOptions.OAUTH_PRIVATE_KEY_SECRET)
                                .filter(options::has)
                                .count()
                        != 1
                || options.has(WorkdayOptions.PASSWORD)) {
            throw Errors.settings(
                    "'oauth.client-id' goes with either 'oauth.refresh-token' or 'oauth.private-key-secret', and not with 'password'. Choose one way to sign in.");
        }
        String tokenUrl =
                options.has(WorkdayOptions.OAUTH_TOKEN_URL)
                        ? OAuthSignIn.checkTokenUrl(
                                options.secret(WorkdayOptions.OAUTH_TOKEN_URL).resolve(),
                                allowsInsecure(options))
                        : ownTokenUrl.orElse(null);
        if (tokenUrl == null) {
            throw Errors.settings(
                    "The tenant cannot be told from the path of the URL. Set 'oauth.token-url' to the API client's token endpoint.");
        }
        Secret clientId = options.secret(WorkdayOptions.OAUTH_CLIENT_ID);
        if (options.has(WorkdayOptions.OAUTH_PRIVATE_KEY_SECRET)) {
            options.onlyWith(WorkdayOptions.USERNAME, WorkdayOptions.OAUTH_PRIVATE_KEY_SECRET);
            return OAuthSignIn.byAssertion(
                    tokenUrl,
                    clientId,
                    options.secret(WorkdayOptions.USERNAME),
                    options.secret(WorkdayOptions.OAUTH_PRIVATE_KEY_SECRET),
                    options.required(WorkdayOptions.OAUTH_AUDIENCE));
        }
        options.onlyWith(WorkdayOptions.OAUTH_CLIENT_SECRET, WorkdayOptions.OAUTH_REFRESH_TOKEN);
        return OAuthSignIn.byRefreshToken(
                tokenUrl,
                clientId,
                options.secret(WorkdayOptions.OAUTH_CLIENT_SECRET),
                options.secret(WorkdayOptions.OAUTH_REFRESH_TOKEN),
                options.choice(
                                WorkdayOptions.OAUTH_CLIENT_AUTHENTICATION,
                                ClientAuthentication.class)
                        == ClientAuthentication.HEADER,
                options.typed(WorkdayOptions.OAUTH_STORE_ROTATED_TOKEN, "true or false"));
    }

    private static Transport transport(OptionValues options) {
        options.together(WorkdayOptions.HTTP_PROXY_USERNAME, WorkdayOptions.HTTP_PROXY_PASSWORD);
        options.onlyWith(WorkdayOptions.HTTP_TRUST_STORE, WorkdayOptions.HTTP_TRUST_STORE_PASSWORD);
        return new Transport(
                timeout(options, WorkdayOptions.HTTP_CONNECT_TIMEOUT),
                timeout(options, WorkdayOptions.HTTP_REQUEST_TIMEOUT),
                timeout(options, WorkdayOptions.HTTP_STALL_TIMEOUT),
                options.optional(WorkdayOptions.HTTP_PROXY),
                options.optionalSecret(WorkdayOptions.HTTP_PROXY_USERNAME),
                options.optionalSecret(WorkdayOptions.HTTP_PROXY_PASSWORD),
                options.optional(WorkdayOptions.HTTP_TRUST_STORE),
                options.optionalSecret(WorkdayOptions.HTTP_TRUST_STORE_PASSWORD));
    }

    private static Duration timeout(OptionValues options, ConfigOption<Duration> option) {
        Duration timeout = options.duration(option);
        if (timeout.compareTo(LONGEST_TIMEOUT) > 0) {
            throw options.wrong(option, "at most 7 days");
        }
        return timeout;
    }
}
