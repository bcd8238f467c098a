package io.github.flinkworkday.connector.http;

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
import static java.util.Objects.requireNonNull;

/** How to reach the tenant: time-outs, proxy and trust store. */
@Internal
public final class Transport implements Serializable {
    private static final long serialVersionUID = 1L;

    final Duration requestTimeout;
    final Duration stallTimeout;
    final Duration connectTimeout;
    @Nullable private final String proxy;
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
        this.proxy = proxy;
        this.proxyUsername = proxyUsername;
        this.proxyPassword = proxyPassword;
        this.trustStore = trustStore;
        this.trustStorePassword = trustStorePassword;
        if (proxy != null) {
            ownProxy(proxy);
        }
    }

    OkHttpClient newClient() {
        OkHttpClient.Builder client =
                new OkHttpClient.Builder()
                        .addInterceptor(new InterruptInterceptor())
                        .protocols(List.of(Protocol.HTTP_1_1))
                        // A redirect means maintenance, and following one could carry credentials
                        // away.
                        .followRedirects(false)
                        .retryOnConnectionFailure(false)
                        // No connection is used twice. One that was closed while idle fails just
                        // like one
                        // that died with the report running, and a handshake costs little beside a
                        // report.
                        .connectionPool(new ConnectionPool(0, 1, TimeUnit.SECONDS))
                        .connectTimeout(connectTimeout)
                        .readTimeout(requestTimeout)
                        .callTimeout(requestTimeout)
                        .addNetworkInterceptor(
                                chain -> {
                                    KeepAlive.enable(requireNonNull(chain.connection()).socket());
                                    return chain.proceed(chain.request());
                                });
        if (trustStore != null) {
            trust(client, trustStore);
        }
        return client.build();
    }

    ProxyChoice proxyFor(HttpUrl url, ProxyEnvironment environment) {
        return proxy != null ? ownProxy(proxy) : environment.choose(url);
    }

    /** The value of the Proxy-Authorization header, if any. The options win over a proxy's URL. */
    @Nullable
    String proxyAuthorization(ProxyChoice choice, Redactor redactor) {
        if (proxyUsername != null && proxyPassword != null) {
            return BasicSignIn.header(proxyUsername.resolve(), proxyPassword.resolve(), redactor);
        }
        return choice.username.isEmpty()
                ? null
                : BasicSignIn.header(choice.username, choice.password, redactor);
    }

    private static ProxyChoice ownProxy(String text) {
        ProxyChoice choice = ProxyChoice.parse("'http.proxy'", text);
        if (choice == null || !choice.username.isEmpty()) {
            throw Errors.settings(
                    "'http.proxy' must be HOST:PORT. Credentials go in 'http.proxy-username' and 'http.proxy-password'.");
        }
        return choice;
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
