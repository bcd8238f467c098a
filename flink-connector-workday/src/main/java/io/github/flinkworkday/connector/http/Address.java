package io.github.flinkworkday.connector.http;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.OptionName;
import io.github.flinkworkday.connector.error.Remedy;

import org.apache.flink.annotation.Internal;

import okhttp3.HttpUrl;

import java.io.Serializable;
import java.util.regex.Pattern;

/** A source's web address as the user pasted it, which may be sent credentials. */
@Internal
public final class Address implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Pattern LOOPBACK = Pattern.compile("localhost|::1|127(\\.\\d{1,3}){3}");

    private final String text;

    public Address(String text, boolean allowInsecure) {
        HttpUrl url = HttpUrl.parse(text.strip());
        if (url == null) {
            throw Errors.settings(
                            "%s is not a web address that starts with https://.", OptionName.URL)
                    .withRemedy(Remedy.COPY_URL);
        }
        check(OptionName.URL, url, allowInsecure);
        this.text = url.toString();
    }

    /** Never quotes the URL, which may hold a password. */
    static void check(OptionName name, HttpUrl url, boolean allowInsecure) {
        if (!url.username().isEmpty() || !url.password().isEmpty()) {
            throw Errors.settings(
                    "%s holds credentials. Move them to 'username' and 'password'.", name);
        }
        if (url.fragment() != null) {
            throw Errors.settings(
                    "%s holds a '#', and nothing after it would be sent. Remove it, or write it as %%23.",
                    name);
        }
        if (!url.isHttps() && !allowInsecure && !isLoopback(url)) {
            throw Errors.settings(
                    "%s would send credentials to %s unencrypted. Use https, or set 'http.allow-insecure'.",
                    name, url.host());
        }
    }

    static boolean isLoopback(HttpUrl url) {
        return LOOPBACK.matcher(url.host()).matches();
    }

    public HttpUrl url() {
        return HttpUrl.get(text);
    }

    /** Scheme, host and port. */
    public String origin() {
        HttpUrl url = url();
        return url.scheme()
                + "://"
                + url.host()
                + (url.port() == HttpUrl.defaultPort(url.scheme()) ? "" : ":" + url.port());
    }

    /** Decoded. */
    public String path() {
        return "/" + String.join("/", url().pathSegments());
    }

    /** As stored identities begin. */
    public String hostAndPath() {
        return url().host() + path();
    }

    /** Without the query, whose values may be personal. */
    @Override
    public String toString() {
        return url().newBuilder().query(null).toString();
    }
}
