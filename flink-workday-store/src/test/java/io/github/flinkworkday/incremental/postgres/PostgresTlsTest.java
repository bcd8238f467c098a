package io.github.flinkworkday.incremental.postgres;

import io.github.flinkworkday.incremental.commit.Warehouses;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.FutureTask;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class PostgresTlsTest {
    private static final int TLS_REQUEST_BYTES = 8;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
        //db.example/dw                     | true
        //localhost:5432,db.example:5432/dw | true
        //localhost/dw?host=db.example      | true
        //db.example/dw?sslmode=disable     | false
        //db.example/dw?sslmode=verify-full | false
        //db.example/dw?ssl=true            | false
        //127.0.0.1:5433/dw                 | false
        //[::1]:5432/dw                     | false
        dw                                  | false
        """)
    void tlsIsRequiredBeyondLoopbackUnlessTheUrlChooses(String address, boolean required) {
        assertThat(PostgresTls.isRequiredFor("jdbc:postgresql:" + address)).isEqualTo(required);
    }

    @Test
    void aServerWithoutTlsIsSentNothingAndTheWayOutIsNamed() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            FutureTask<Integer> nextByte = new FutureTask<>(() -> declineTls(server));
            new Thread(nextByte).start();
            // This short form reaches the server above, but is not taken for loopback.
            String url = "jdbc:postgresql://127.1:" + server.getLocalPort() + "/dw";

            assertThatThrownBy(() -> Warehouses.of(url, "etl", "secret").connect())
                    .hasMessageContainingAll("offers no TLS", "sslmode=disable");
            assertThat(nextByte.get()).isEqualTo(-1);
        }
    }

    private static int declineTls(ServerSocket server) throws IOException {
        try (Socket client = server.accept()) {
            client.getInputStream().readNBytes(TLS_REQUEST_BYTES);
            client.getOutputStream().write('N');
            return client.getInputStream().read();
        }
    }
}
