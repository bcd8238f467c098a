package io.github.flinkworkday.connector.http;

import io.github.flinkworkday.connector.error.Errors;

import org.apache.flink.annotation.Internal;

import okhttp3.HttpUrl;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The proxy that the process is told to use: by Java's settings, or else by the variables that curl
 * reads.
 */
@Internal
public final class ProxyEnvironment {
    private static final Pattern IP_ADDRESS =
            Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|[\\p{XDigit}.]*(:[\\p{XDigit}.]*){2,}");
    private static final Pattern NETWORK = Pattern.compile("(.+)/(\\d{1,3})");

    private final Map<String, String> variables;
    private final Properties javaSettings;
    private final boolean loopbackToo;

    /**
     * @param loopbackToo for tests, whose servers are all on loopback
     */
    ProxyEnvironment(Map<String, String> variables, Properties javaSettings, boolean loopbackToo) {
        this.variables = variables;
        this.javaSettings = javaSettings;
        this.loopbackToo = loopbackToo;
    }

    public static ProxyEnvironment ofThisProcess() {
        return new ProxyEnvironment(System.getenv(), System.getProperties(), false);
    }

    ProxyChoice choose(HttpUrl url) {
        String name = spelling(url.scheme() + "_proxy");
        if (value(name).isEmpty()
                || (Address.isLoopback(url) && !loopbackToo)
                || isExempt(url)
                || javaNamesAProxy(url)) {
            return ProxyChoice.OF_JAVA;
        }
        ProxyChoice choice = ProxyChoice.parse(name, value(name));
        if (choice == null) {
            throw Errors.settings(
                    "The variable %s is not the address of a plain HTTP proxy, as in http://USER:PASSWORD@HOST:PORT. Correct it, list %s in NO_PROXY, or set 'http.proxy'.",
                    name, url.host());
        }
        return choice;
    }

    /** True even if Java's settings exempt this host, since the variables must not undo that. */
    private boolean javaNamesAProxy(HttpUrl url) {
        ProxySelector selector = ProxySelector.getDefault();
        return Stream.of(url.scheme() + ".proxyHost", "proxyHost", "socksProxyHost")
                        .anyMatch(key -> !javaSettings.getProperty(key, "").isEmpty())
                || (selector != null
                        && selector.select(url.uri()).stream()
                                .anyMatch(proxy -> proxy.type() != Proxy.Type.DIRECT));
    }

    private boolean isExempt(HttpUrl url) {
        return Stream.of(value(spelling("no_proxy")).toLowerCase(Locale.ROOT).split("[,\\s]+"))
                .anyMatch(entry -> covers(entry, url));
    }

    /** An entry is {@code *}, a network, or a host or domain with or without a port. */
    private static boolean covers(String entry, HttpUrl url) {
        Matcher network = NETWORK.matcher(entry);
        if (network.matches()) {
            return sharePrefix(network.group(1), url.host(), Integer.parseInt(network.group(2)));
        }
        String name =
                entry.replaceFirst(":" + url.port() + "$", "")
                        .replaceAll("^\\*?\\.|\\.$|[\\[\\]]", "");
        return name.equals("*") || url.host().equals(name) || url.host().endsWith("." + name);
    }

    /** Only for literal addresses: a name is never looked up, since perhaps only the proxy can. */
    private static boolean sharePrefix(String network, String host, int bits) {
        if (!IP_ADDRESS.matcher(network).matches() || !IP_ADDRESS.matcher(host).matches()) {
            return false;
        }
        try {
            byte[] one = InetAddress.getByName(network).getAddress();
            byte[] other = InetAddress.getByName(host).getAddress();
            return one.length == other.length
                    && new BigInteger(1, one).xor(new BigInteger(1, other)).bitLength()
                            <= Byte.SIZE * one.length - bits;
        } catch (UnknownHostException noAddress) {
            return false;
        }
    }

    /** Lower case wins, as it does elsewhere. */
    private String spelling(String name) {
        return value(name).isEmpty() ? name.toUpperCase(Locale.ROOT) : name;
    }

    private String value(String name) {
        return variables.getOrDefault(name, "").strip();
    }
}
