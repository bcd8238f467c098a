package io.github.flinkworkday.connector.http;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketOption;
import java.util.Set;

/**
 * TCP probes on a silent connection. A report may run for an hour, and cloud NAT forgets a flow
 * after four idle minutes.
 */
final class KeepAlive {
    private static final int SECONDS_BETWEEN_PROBES = 60;

    /** By name, as not every Java runtime has the module that declares them. */
    private static final Set<String> TIMERS = Set.of("TCP_KEEPIDLE", "TCP_KEEPINTERVAL");

    private KeepAlive() {}

    @SuppressWarnings("unchecked")
    static void enable(Socket socket) throws IOException {
        socket.setKeepAlive(true);
        for (SocketOption<?> option : socket.supportedOptions()) {
            if (TIMERS.contains(option.name())) {
                socket.setOption((SocketOption<Integer>) option, SECONDS_BETWEEN_PROBES);
            }
        }
    }
}
