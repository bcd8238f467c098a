package io.github.flinkworkday.connector.http;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.Base64;

import static java.nio.charset.StandardCharsets.UTF_8;

/** An integration user's name and password. */
@Internal
public final class BasicSignIn extends SignIn {
    private static final long serialVersionUID = 1L;

    private final Secret username;
    private final Secret password;

    public BasicSignIn(Secret username, Secret password) {
        this.username = username;
        this.password = password;
    }

    static String header(String username, String password, Redactor redactor) {
        String pair = username + ":" + redactor.remember(password);
        return "Basic "
                + redactor.remember(Base64.getEncoder().encodeToString(pair.getBytes(UTF_8)));
    }

    @Override
    String authorization(Exchange exchange) {
        return header(username.resolve(), password.resolve(), exchange.redactor);
    }

    @Override
    boolean renew(@Nullable String refused, Exchange exchange) {
        return !authorization(exchange).equals(refused);
    }

    @Override
    String advice() {
        return "Check 'username' and 'password'. They were not tried again, since that locks the account.";
    }
}
