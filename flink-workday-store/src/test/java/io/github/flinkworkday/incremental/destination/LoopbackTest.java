package io.github.flinkworkday.incremental.destination;

import org.junit.jupiter.api.Test;

import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

class LoopbackTest {
    @Test
    void onlyTheNamesAndAddressesOfLoopbackCount() {
        assertThat(List.of("localhost", "LocalHost", "127.0.0.1", "127.9.0.255", "::1", "[::1]"))
                .allMatch(Loopback::isHost);
        assertThat(
                        List.of(
                                "",
                                "db.example",
                                "localhost.example",
                                "127.0.0.1.example",
                                "127.0.0.256",
                                "::11"))
                .noneMatch(Loopback::isHost);
    }
}
