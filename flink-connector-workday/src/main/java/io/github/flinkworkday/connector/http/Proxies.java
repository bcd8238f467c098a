package io.github.flinkworkday.connector.http;

import org.apache.flink.annotation.Internal;

import okhttp3.Credentials;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;

import javax.annotation.Nullable;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The process's proxy, for its requests to others than Workday. */
@Internal
public final class Proxies {
    private static final String AUTHORIZATION = "Proxy-Authorization";

    private Proxies() {}

    public static OkHttpClient.Builder clientFor(HttpUrl url) {
        ProxyChoice choice = ProxyEnvironment.ofThisProcess().choose(url);

        return new OkHttpClient.Builder()
                .addInterceptor(new InterruptInterceptor())
                .proxy(choice.proxy)
                .proxyAuthenticator((route, challenge) -> signedIn(challenge.request(), choice));
    }

    /** Null if there is nothing new to try. */
    @Nullable
    private static Request signedIn(Request request, ProxyChoice choice) {
        if (choice.username.isEmpty() || request.header(AUTHORIZATION) != null) {
            return null;
        }
        return request.newBuilder()
                .header(AUTHORIZATION, Credentials.basic(choice.username, choice.password, UTF_8))
                .build();
    }
}
