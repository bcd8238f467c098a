package io.github.flinkworkday.pipeline.settings;

import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.host.Surroundings;

import org.apache.flink.annotation.Internal;

import java.util.Map;

/** How to sign in to Workday when nothing else says how. */
@Internal
public final class SignInDefaults {
    public static final String USERNAME = "WORKDAY_USERNAME";
    public static final String PASSWORD = "WORKDAY_PASSWORD";

    private SignInDefaults() {}

    public static void addTo(Map<String, String> options, Surroundings surroundings) {
        if (options.containsKey("oauth.client-id")) {
            return;
        }
        surroundings.variable(USERNAME).ifPresent(name -> options.putIfAbsent("username", name));
        surroundings
                .variable(PASSWORD)
                .ifPresent(secret -> options.putIfAbsent("password", "${env:" + PASSWORD + "}"));
        if (!options.containsKey("username") || !options.containsKey("password")) {
            throw ExplainedException.wrongInput(
                    "Set "
                            + USERNAME
                            + " and "
                            + PASSWORD
                            + " to sign in to Workday, or give the connection a username and a password, or OAuth options.");
        }
    }
}
