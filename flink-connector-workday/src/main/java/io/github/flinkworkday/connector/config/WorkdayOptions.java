package io.github.flinkworkday.connector.config;

import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ConfigOption;

import java.time.Duration;
import java.util.Locale;

import static org.apache.flink.configuration.ConfigOptions.key;

/** The options of a {@code workday} table and of the source's builder. */
@PublicEvolving
public final class WorkdayOptions {
    /** Followed by a prompt's alias, as in {@code prompt.Company!WID}. */
    public static final String PROMPT_PREFIX = "prompt.";

    /**
     * Followed by a column and one of {@code prompt}, {@code values}, {@code from}, {@code to},
     * {@code every} and {@code may-repeat}, as in {@code partition.as_of.prompt}.
     */
    public static final String PARTITION_PREFIX = "partition.";

    public static final ConfigOption<String> URL =
            text(
                    "url",
                    "The report's address, as copied from Workday. Its `format` chooses the decoder; without one, JSON is asked for.");
    public static final ConfigOption<String> WQL_QUERY =
            text(
                    "wql.query",
                    "A query in Workday Query Language, which is read in place of a report. `url` is then the tenant's address of WQL.");
    public static final ConfigOption<String> USERNAME =
            text("username", "The integration user, for Basic and JWT sign-in.");
    public static final ConfigOption<String> PASSWORD =
            text("password", "The integration user's password.");
    public static final ConfigOption<String> OAUTH_CLIENT_ID =
            text("oauth.client-id", "The API client's id.");
    public static final ConfigOption<String> OAUTH_CLIENT_SECRET =
            text("oauth.client-secret", "The API client's secret, for a refresh token.");
    public static final ConfigOption<String> OAUTH_REFRESH_TOKEN =
            text("oauth.refresh-token", "The integration user's refresh token.");
    public static final ConfigOption<Boolean> OAUTH_STORE_ROTATED_TOKEN =
            key("oauth.store-rotated-token")
                    .booleanType()
                    .defaultValue(true)
                    .withDescription(
                            "Whether a new refresh token must replace the old one in its file. `false` is for a token that does not rotate, or may be lost with the process.");

    public static final ConfigOption<String> OAUTH_PRIVATE_KEY_SECRET =
            text(
                    "oauth.private-key-secret",
                    "An RSA key in PKCS#8 PEM form, for JWT bearer sign-in.");
    public static final ConfigOption<String> OAUTH_TOKEN_URL =
            text("oauth.token-url", "The token endpoint. Without it, that of the tenant in `url`.");
    public static final ConfigOption<String> OAUTH_AUDIENCE =
            key("oauth.audience")
                    .stringType()
                    .defaultValue("wd")
                    .withDescription("The `aud` claim of a JWT.");
    public static final ConfigOption<ClientAuthentication> OAUTH_CLIENT_AUTHENTICATION =
            choice(
                    "oauth.client-authentication",
                    ClientAuthentication.FORM,
                    "Whether the client's id and secret go in the `form` or in a Basic `header`.");

    public static final ConfigOption<String> CURSOR_COLUMN =
            text(
                    "cursor.column",
                    "The DATE or TIMESTAMP_LTZ column that the prompts filter. Leave it out if the report does not show that field.");
    public static final ConfigOption<String> CURSOR_START_PROMPT =
            text(
                    "cursor.start-prompt",
                    "The alias of the prompt that takes a window's start. Without it, each update reads the whole report.");
    public static final ConfigOption<String> CURSOR_END_PROMPT =
            text(
                    "cursor.end-prompt",
                    "The alias of the prompt that takes a window's end. Without it, an update is one request.");
    public static final ConfigOption<String> CURSOR_START =
            key("cursor.start")
                    .stringType()
                    .defaultValue("current_offset()")
                    .withDescription(
                            "An expression for the start of an update. It is pulled back to the mark if it lies later.");
    public static final ConfigOption<String> CURSOR_END =
            key("cursor.end")
                    .stringType()
                    .defaultValue("current_date()")
                    .withDescription(
                            "An expression for the end of an update. With neither it nor an end prompt, later rows are loaded too.");
    public static final ConfigOption<String> CURSOR_INITIAL_OFFSET =
            text("cursor.initial-offset", "The mark while state has none: a date or a timestamp.");
    public static final ConfigOption<Duration> CURSOR_LOOKBACK =
            duration(
                    "cursor.lookback",
                    "Subtracted from `current_offset()`, to catch back-dated rows. It never reaches before the first update's start. Without it, a day for a cursor that is no column.");
    public static final ConfigOption<String> CURSOR_REWIND_TO =
            text(
                    "cursor.rewind-to",
                    "Sets the mark on restore and drops unfinished windows. It is applied once: state remembers the last value.");
    public static final ConfigOption<PromptBounds> CURSOR_PROMPTS =
            choice(
                    "cursor.prompts",
                    PromptBounds.INCLUSIVE,
                    "`inclusive`, or `exclusive` if the report leaves out either bound: then windows are asked a day wider, and trimmed.");
    public static final ConfigOption<PromptType> CURSOR_PROMPT_TYPE =
            key("cursor.prompt-type")
                    .enumType(PromptType.class)
                    .noDefaultValue()
                    .withDescription(
                            "Whether the prompts take a `date` or a `date-time`. Without it, whichever the cursor column holds, or else `date`.");
    public static final ConfigOption<String> SEQUENCE_BY =
            text(
                    "sequence-by",
                    "Columns that order a key's versions, separated by `;` or `,`. Without it, the cursor column.");
    public static final ConfigOption<OnDuplicateKey> ON_DUPLICATE_KEY =
            choice(
                    "on-duplicate-key",
                    OnDuplicateKey.FAIL,
                    "For different rows with one key and sequence value in an update: `fail`, or keep the `last`.");
    public static final ConfigOption<String> XSD_UNLISTED =
            text(
                    "xsd.unlisted",
                    "Prompts and fields that are meant, though the report's XSD does not list them, separated by `;` or `,`. A group's field is `group.field`.");

    public static final ConfigOption<String> SPLIT_PROMPT =
            text(
                    "split.prompt",
                    "Another prompt by which every request is cut, such as `Company!WID`.");
    public static final ConfigOption<String> SPLIT_VALUES =
            text("split.values", "All values of the split prompt, separated by `;`.");
    public static final ConfigOption<String> HASH_COLUMNS =
            text(
                    "hash-columns",
                    "Text columns whose values are replaced by a keyed hash, separated by `;` or `,`. A group's field is `group.field`.");
    public static final ConfigOption<String> HASH_SECRET =
            text("hash-secret", "The key of that hash (HMAC-SHA256).");
    public static final ConfigOption<String> TIME_ZONE =
            key("time-zone")
                    .stringType()
                    .defaultValue("America/Los_Angeles")
                    .withDescription(
                            "The zone of \"today\", and of the days that date prompts cut timestamps into.");

    public static final ConfigOption<Duration> SCAN_POLL_INTERVAL =
            duration(
                    "scan.poll-interval",
                    "The pause between updates. Without it, the source makes one update and ends.");
    public static final ConfigOption<String> SCAN_WINDOW_SIZE =
            key("scan.window-size")
                    .stringType()
                    .defaultValue("auto")
                    .withDescription(
                            "A duration, or `auto`: about a month, and wider where rows are few.");
    public static final ConfigOption<Integer> SCAN_PARALLELISM =
            key("scan.parallelism")
                    .intType()
                    .noDefaultValue()
                    .withDescription(
                            "The parallelism of the source and its keyed step. Without it, the job's.");
    public static final ConfigOption<String> SCAN_SPOOL_DIRECTORY =
            text(
                    "scan.spool-directory",
                    "Where a response waits until it is whole. Without it, Java's temporary directory.");

    public static final ConfigOption<Changelog> CHANGELOG_MODE =
            choice(
                    "changelog-mode",
                    Changelog.ALL,
                    "In SQL, whether a polling table emits `all` changes, or `upsert`s and deletes without the rows that they replace.");

    public static final ConfigOption<Duration> DELETES_SWEEP_INTERVAL =
            duration(
                    "deletes.sweep-interval",
                    "If set, a polling table sweeps its whole range at this interval. Without it, a share each day.");
    public static final ConfigOption<String> DELETES_SWEEP_RANGE =
            text(
                    "deletes.sweep-range",
                    "How far back sweeps look: a duration, `all` or `none`. Without it, all, and the job asks before it deletes what Workday may have purged.");
    public static final ConfigOption<Purged> DELETES_PURGED =
            key("deletes.purged")
                    .enumType(Purged.class)
                    .noDefaultValue()
                    .withDescription(
                            "Whether to `keep` or `remove` absent rows that are no later than the report's oldest.");
    public static final ConfigOption<Double> DELETES_MAX_SHARE =
            key("deletes.max-share")
                    .doubleType()
                    .defaultValue(0.5)
                    .withDescription(
                            "Deleting more than 10 rows and over this share of those covered, or all of a table, stops the job. So does emptying a column. 1 allows anything.");

    public static final ConfigOption<Integer> HTTP_MAX_CONCURRENT_REQUESTS =
            key("http.max-concurrent-requests")
                    .intType()
                    .defaultValue(4)
                    .withDescription("For the table as a whole, whatever the parallelism.");
    public static final ConfigOption<Integer> HTTP_MAX_REQUESTS_PER_MINUTE =
            key("http.max-requests-per-minute")
                    .intType()
                    .noDefaultValue()
                    .withDescription("Spaces the table's requests evenly.");
    public static final ConfigOption<Duration> HTTP_CONNECT_TIMEOUT =
            duration(
                    "http.connect-timeout",
                    Duration.ofSeconds(30),
                    "For opening a connection, with a proxy's tunnel and the TLS handshake.");
    public static final ConfigOption<Duration> HTTP_REQUEST_TIMEOUT =
            duration(
                    "http.request-timeout",
                    Duration.ofHours(1),
                    "For a whole request. A window that takes longer is halved, or else tried once more.");
    public static final ConfigOption<Duration> HTTP_STALL_TIMEOUT =
            duration(
                    "http.stall-timeout",
                    Duration.ofMinutes(5),
                    "The longest silence once a body has begun.");
    public static final ConfigOption<Integer> HTTP_MAX_RETRIES =
            key("http.max-retries").intType().defaultValue(6).withDescription("For each window.");
    public static final ConfigOption<Duration> HTTP_RETRY_BACKOFF =
            duration(
                    "http.retry-backoff",
                    Duration.ofSeconds(1),
                    "The wait before the first retry. It doubles each time, and jitter takes up to half of it off.");
    public static final ConfigOption<Duration> HTTP_MAX_RETRY_BACKOFF =
            duration("http.max-retry-backoff", Duration.ofMinutes(1), "Where the doubling ends.");
    public static final ConfigOption<Duration> HTTP_MAX_RETRY_AFTER =
            duration(
                    "http.max-retry-after",
                    Duration.ofMinutes(15),
                    "The longest `Retry-After` to wait for. A longer one fails the job, as when retries run out.");
    public static final ConfigOption<Duration> HTTP_MAINTENANCE_TIMEOUT =
            duration(
                    "http.maintenance-timeout",
                    Duration.ofHours(6),
                    "How long to wait out a maintenance page.");
    public static final ConfigOption<Boolean> HTTP_ALLOW_INSECURE =
            key("http.allow-insecure")
                    .booleanType()
                    .defaultValue(false)
                    .withDescription("Allows plain `http` to hosts other than loopback.");
    public static final ConfigOption<String> HTTP_PROXY =
            text(
                    "http.proxy",
                    "An HTTP proxy, as `HOST:PORT`. Without it, Java's proxy settings, or else `HTTPS_PROXY`.");
    public static final ConfigOption<String> HTTP_PROXY_USERNAME =
            text("http.proxy-username", "For Basic sign-in at the proxy.");
    public static final ConfigOption<String> HTTP_PROXY_PASSWORD =
            text("http.proxy-password", "For Basic sign-in at the proxy.");
    public static final ConfigOption<String> HTTP_TRUST_STORE =
            text(
                    "http.trust-store",
                    "A PEM, PKCS#12 or JKS file with the certificates to trust, in place of Java's.");
    public static final ConfigOption<String> HTTP_TRUST_STORE_PASSWORD =
            text("http.trust-store-password", "The trust store's password.");

    /** Where an API client's id and secret are sent. */
    @PublicEvolving
    public enum ClientAuthentication {
        FORM,
        HEADER
    }

    /** Whether the report's filter includes the values of its prompts. */
    @PublicEvolving
    public enum PromptBounds {
        INCLUSIVE,
        EXCLUSIVE
    }

    /** What the cursor's prompts take. */
    @PublicEvolving
    public enum PromptType {
        DATE,
        DATE_TIME;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** What to do with two different rows that cannot be ordered. */
    @PublicEvolving
    public enum OnDuplicateKey {
        FAIL,
        LAST
    }

    /** Whether an update is preceded by the row that it replaces. */
    @PublicEvolving
    public enum Changelog {
        ALL,
        UPSERT
    }

    /** What becomes of rows that Workday may have purged by age. */
    @PublicEvolving
    public enum Purged {
        KEEP,
        REMOVE
    }

    private WorkdayOptions() {}

    private static ConfigOption<String> text(String key, String description) {
        return key(key).stringType().noDefaultValue().withDescription(description);
    }

    private static ConfigOption<Duration> duration(String key, String description) {
        return key(key).durationType().noDefaultValue().withDescription(description);
    }

    private static ConfigOption<Duration> duration(
            String key, Duration standard, String description) {
        return key(key).durationType().defaultValue(standard).withDescription(description);
    }

    private static <E extends Enum<E>> ConfigOption<E> choice(
            String key, E standard, String description) {
        return key(key).enumType(standard.getDeclaringClass())
                .defaultValue(standard)
                .withDescription(description);
    }
}
