package io.github.flinkworkday.simulator;

/** Whether the tenant closes a connection after each answer, as many servers and proxies do. */
public enum Closing {
    NEVER,
    /** The answer says {@code Connection: close}. */
    ANNOUNCED,
    /** The answer says nothing, so the client takes the connection for usable. */
    SILENT
}
