package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.cli.console.CommandException;
import io.github.flinkworkday.cli.console.Invocation;

import java.util.Map;

/** How to sign in to Workday when nothing else says how. */
public final class SignInDefaults {
    public static final String USERNAME = "WORKDAY_USERNAME";
    public static final String PASSWORD = "WORKDAY_PASSWORD";

    private SignInDefaults() {}

    public static void addTo(Map<String, String> options, Invocation invocation) {
        if (options.containsKey("oauth.client-id")) {
            return;
        }
        invocation.variable(USERNAME).ifPresent(name -> options.putIfAbsent("username", name));
        invocation
                .variable(PASSWORD)
                .ifPresent(secret -> options.putIfAbsent("password", "${env:" + PASSWORD + "}"));
        if (!options.containsKey("username") || !options.containsKey("password")) {
            throw CommandException.wrongInput(
                    "Set "
                            + USERNAME
                            + " and "
                            + PASSWORD
                            + " to sign in to Workday, or give the connection a username and a password, or OAuth options.");
        }
    }
}
