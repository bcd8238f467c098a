package io.github.flinkworkday.connector.http;

import org.apache.flink.annotation.Internal;

import okhttp3.Credentials;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The process's proxy, for its requests to others than Workday. */
@Internal
public final class Proxies {
    private Proxies() {}

    public static OkHttpClient.Builder clientFor(HttpUrl url) {
        ProxyChoice choice = ProxyEnvironment.ofThisProcess().choose(url);
        String header = "Proxy-Authorization";
        return new OkHttpClient.Builder()
                .addInterceptor(new InterruptInterceptor())
                .proxy(choice.proxy)
                .proxyAuthenticator(
                        (route, challenge) ->
                                choice.username.isEmpty()
                                                || challenge.request().header(header) != null
                                        ? null
                                        : challenge
                                                .request()
                                                .newBuilder()
                                                .header(
                                                        header,
                                                        Credentials.basic(
                                                                choice.username,
                                                                choice.password,
                                                                UTF_8))
                                                .build());
    }
}
