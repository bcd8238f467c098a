package io.github.flinkworkday.connector.http;

import okhttp3.HttpUrl;

import javax.annotation.Nullable;

import java.net.InetSocketAddress;
import java.net.Proxy;

/** The proxy of one request. */
final class ProxyChoice {
    /** Leaves the choice to Java's settings, which may name no proxy. */
    static final ProxyChoice OF_JAVA = new ProxyChoice(null, "", "", "");

    @Nullable final Proxy proxy;

    /** The option or variable that names it, for errors. */
    final String source;

    /** Empty unless the proxy's URL holds it. */
    final String username;

    final String password;

    private ProxyChoice(@Nullable Proxy proxy, String source, String username, String password) {
        this.proxy = proxy;
        this.source = source;
        this.username = username;
        this.password = password;
    }

    /** Null unless the text is the address of a plain HTTP proxy, with or without its scheme. */
    @Nullable
    static ProxyChoice parse(String source, String text) {
        HttpUrl url = HttpUrl.parse(text.contains("://") ? text : "http://" + text);
        if (url == null || url.isHttps()) {
            return null;
        }
        Proxy proxy =
                new Proxy(
                        Proxy.Type.HTTP,
                        InetSocketAddress.createUnresolved(url.host(), url.port()));
        return new ProxyChoice(proxy, source, url.username(), url.password());
    }
}
