package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import java.util.regex.Pattern;

/** Tells the hosts whose traffic stays on this machine, and so needs no TLS. */
@Internal
public final class Loopback {
    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1?\\d?\\d)";
    private static final String IPV6 = "(::|(0:){7})1";
    private static final Pattern HOST =
            Pattern.compile(
                    "(?i)localhost|127(\\." + OCTET + "){3}|" + IPV6 + "|\\[" + IPV6 + "\\]");

    private Loopback() {}

    /**
     * Judges a URL's host by its text alone, since a name may resolve to another address by the
     * time of the connection.
     */
    public static boolean isHost(String host) {
        return HOST.matcher(host).matches();
    }
}
