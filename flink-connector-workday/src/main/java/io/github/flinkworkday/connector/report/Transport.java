package io.github.flinkworkday.connector.report;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;

import org.apache.flink.annotation.Internal;

import okhttp3.ConnectionPool;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;

import javax.annotation.Nullable;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/** How to reach the tenant: time-outs, proxy and trust store. */
@Internal
public final class Transport implements Serializable {
    private static final long serialVersionUID = 1L;

    final Duration requestTimeout;
    final Duration stallTimeout;
    private final Duration connectTimeout;
    @Nullable private final InetSocketAddress proxy;
    @Nullable private final Secret proxyUsername;
    @Nullable private final Secret proxyPassword;
    @Nullable private final String trustStore;
    @Nullable private final Secret trustStorePassword;

    public Transport(
            Duration connectTimeout,
            Duration requestTimeout,
            Duration stallTimeout,
            @Nullable String proxy,
            @Nullable Secret proxyUsername,
            @Nullable Secret proxyPassword,
            @Nullable String trustStore,
            @Nullable Secret trustStorePassword) {
        this.connectTimeout = connectTimeout;
        this.requestTimeout = requestTimeout;
        this.stallTimeout = stallTimeout;
        this.proxy = proxy == null ? null : proxyAddress(proxy);
        this.proxyUsername = proxyUsername;
        this.proxyPassword = proxyPassword;
        this.trustStore = trustStore;
        this.trustStorePassword = trustStorePassword;
    }

    OkHttpClient newClient(Redactor redactor) {
        OkHttpClient.Builder client =
                new OkHttpClient.Builder()
                        .protocols(List.of(Protocol.HTTP_1_1))
                        // A redirect means maintenance, and following one could carry credentials
                        // away.
                        .followRedirects(false)
                        .retryOnConnectionFailure(false)
                        .connectionPool(new ConnectionPool(8, 20, TimeUnit.SECONDS))
                        .connectTimeout(connectTimeout)
                        .readTimeout(requestTimeout)
                        .callTimeout(requestTimeout);
        if (proxy != null) {
            client.proxy(new Proxy(Proxy.Type.HTTP, proxy));
        }
        if (proxyUsername != null && proxyPassword != null) {
            Secret username = proxyUsername;
            Secret password = proxyPassword;
            client.proxyAuthenticator(
                    (route, challenge) ->
                            challenge.request().header("Proxy-Authorization") != null
                                    ? null
                                    : challenge
                                            .request()
                                            .newBuilder()
                                            .header(
                                                    "Proxy-Authorization",
                                                    BasicSignIn.header(
                                                            username, password, redactor))
                                            .build());
        }
        if (trustStore != null) {
            trust(client, trustStore);
        }
        return client.build();
    }

    private static InetSocketAddress proxyAddress(String text) {
        HttpUrl url = HttpUrl.parse(text.contains("://") ? text : "http://" + text);
        if (url == null || url.isHttps() || !url.username().isEmpty()) {
            throw Errors.settings(
                    "'http.proxy' must be HOST:PORT. Credentials go in 'http.proxy-username' and 'http.proxy-password'.");
        }
        return InetSocketAddress.createUnresolved(url.host(), url.port());
    }

    private void trust(OkHttpClient.Builder client, String path) {
        try {
            KeyStore store = load(Path.of(path));
            if (store.size() == 0) {
                throw new GeneralSecurityException("it shows no certificates");
            }
            TrustManagerFactory factory =
                    TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init(store);
            TrustManager[] managers = factory.getTrustManagers();
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, managers, null);
            client.sslSocketFactory(context.getSocketFactory(), (X509TrustManager) managers[0]);
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw Errors.settings("Cannot open 'http.trust-store' %s (%s).", path, e)
                    .withRemedy(Remedy.PROVIDE_TRUST_STORE);
        }
    }

    private KeyStore load(Path path) throws IOException, GeneralSecurityException {
        byte[] bytes = Files.readAllBytes(path);
        KeyStore store = KeyStore.getInstance("PKCS12");
        int pem = new String(bytes, ISO_8859_1).indexOf("-----BEGIN CERTIFICATE-----");
        if (pem < 0) {
            store.load(
                    new ByteArrayInputStream(bytes),
                    trustStorePassword == null ? null : trustStorePassword.resolve().toCharArray());
            return store;
        }
        store.load(null, null);
        for (Certificate certificate :
                CertificateFactory.getInstance("X.509")
                        .generateCertificates(
                                new ByteArrayInputStream(bytes, pem, bytes.length - pem))) {
            store.setCertificateEntry("certificate-" + store.size(), certificate);
        }
        return store;
    }
}
