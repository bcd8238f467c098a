package io.github.flinkworkday.incremental.postgres;

import io.github.flinkworkday.incremental.warehouse.Session;

import java.util.Map;
import java.util.TreeMap;

import static java.util.stream.Collectors.joining;

/**
 * What this library needs of a PostgreSQL session, whatever the server, database or role has set.
 */
final class PostgresSettings {
    /** Idle timeouts are off, since a load's session is idle while it waits for its source. */
    private static final Map<String, String> NEEDED =
            new TreeMap<>(
                    Map.of(
                            "TimeZone",
                            "UTC",
                            "standard_conforming_strings",
                            "on",
                            "bytea_output",
                            "hex",
                            "extra_float_digits",
                            "3",
                            "jit",
                            "off",
                            "default_transaction_isolation",
                            "read committed",
                            "tcp_keepalives_idle",
                            "60",
                            "idle_session_timeout",
                            "0",
                            "idle_in_transaction_session_timeout",
                            "0"));

    private static final Map<String, String> NO_TIMEOUTS =
            new TreeMap<>(Map.of("statement_timeout", "0", "transaction_timeout", "0"));

    private PostgresSettings() {}

    /** SQL that sets them until the session ends, or until the running transaction does. */
    static String all(boolean forTransaction) {
        return String.format(
                "%s; SELECT set_config('lock_timeout', '60s', %s) WHERE current_setting('lock_timeout') = '0'",
                set(NEEDED, forTransaction), forTransaction);
    }

    /** For a transaction whose length is up to a source or a job, and not to the server. */
    static void liftTimeouts(Session session) {
        session.execute(set(NO_TIMEOUTS, true));
    }

    /** SQL that lets the server notice a dead client in mid-statement. Not every platform can. */
    static String watchClient(boolean forTransaction) {
        return String.format(
                "DO $$ BEGIN PERFORM set_config('client_connection_check_interval', '1s', %s); EXCEPTION WHEN OTHERS THEN NULL; END $$",
                forTransaction);
    }

    /** Passes over the settings that this version of the server lacks. */
    private static String set(Map<String, String> settings, boolean forTransaction) {
        return String.format(
                "SELECT set_config(name, value, %s) FROM (VALUES %s) AS wanted (name, value) WHERE current_setting(name, true) IS NOT NULL",
                forTransaction,
                settings.entrySet().stream()
                        .map(
                                setting ->
                                        "('"
                                                + setting.getKey()
                                                + "', '"
                                                + setting.getValue()
                                                + "')")
                        .collect(joining(", ")));
    }
}
