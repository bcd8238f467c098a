package io.github.flinkworkday.pipeline.settings;

import io.github.flinkworkday.pipeline.Surroundings;
import io.github.flinkworkday.pipeline.error.ExplainedException;

import org.apache.flink.annotation.Internal;

import java.util.Map;
import java.util.Set;

/** How to sign in to Workday when nothing else says how. */
@Internal
public final class SignInDefaults {
    public static final String USERNAME = "WORKDAY_USERNAME";
    public static final String PASSWORD = "WORKDAY_PASSWORD";

    private SignInDefaults() {}

    /**
     * Returns whether the options then say how to sign in. If not, they are left with neither user
     * nor password.
     */
    public static boolean addTo(Map<String, String> options, Surroundings surroundings) {
        if (options.containsKey("oauth.client-id")) {
            return true;
        }
        surroundings.variable(USERNAME).ifPresent(name -> options.putIfAbsent("username", name));
        surroundings
                .variable(PASSWORD)
                .ifPresent(secret -> options.putIfAbsent("password", "${env:" + PASSWORD + "}"));
        Set<String> both = Set.of("username", "password");
        boolean complete = options.keySet().containsAll(both);
        if (!complete) {
            options.keySet().removeAll(both);
        }
        return complete;
    }

    public static ExplainedException missingForQuery() {
        return ExplainedException.wrongInput(
                "WQL signs in by OAuth. Set the options oauth.client-id, oauth.client-secret and oauth.refresh-token.");
    }

    public static ExplainedException missing() {
        return ExplainedException.wrongInput(
                "Set %s and %s to sign in to Workday, or give the connection a username and a password, or OAuth options."
                        .formatted(USERNAME, PASSWORD));
    }
}
