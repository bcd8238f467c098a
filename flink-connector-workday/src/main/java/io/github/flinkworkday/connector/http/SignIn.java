package io.github.flinkworkday.connector.http;

import io.github.flinkworkday.connector.error.RequestFailure;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;

/** A way to prove who is asking. */
@Internal
public abstract class SignIn implements Serializable {
    private static final long serialVersionUID = 1L;

    /** For a gateway that adds the credentials itself. */
    public static SignIn none() {
        return new Anonymous();
    }

    /** The value of the Authorization header, if any. */
    @Nullable
    abstract String authorization(Exchange exchange) throws RequestFailure;

    /** Called after a 401. Returns whether there is something new to try. */
    abstract boolean renew(@Nullable String refused, Exchange exchange) throws RequestFailure;

    /** What to check when Workday refuses. */
    abstract String advice();

    private static final class Anonymous extends SignIn {
        private static final long serialVersionUID = 1L;

        @Nullable
        @Override
        String authorization(Exchange exchange) {
            return null;
        }

        @Override
        boolean renew(@Nullable String refused, Exchange exchange) {
            return false;
        }

        @Override
        String advice() {
            return "No credentials are set: give 'username' and 'password', or the 'oauth.*' options.";
        }
    }
}
