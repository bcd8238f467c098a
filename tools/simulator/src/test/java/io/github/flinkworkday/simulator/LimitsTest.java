package io.github.flinkworkday.simulator;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class LimitsTest extends TenantFixture {
    @Test
    void onlyWindowsPastASizeLimitFail() {
        tenant.limits().maxRows(2, 406);
        assertThat(List.of(status(""), status("&From=2025-03-09"))).containsExactly(406, 200);
        tenant.limits().clear().maxBytes(WHOLE.length() - 1, 500);
        assertThat(status("")).isEqualTo(500);
        tenant.limits().maxBytes(WHOLE.length(), 500);
        assertThat(status("")).isEqualTo(200);
    }

    @Test
    void runTimeIsAFixedCostAndOneForEachRow() {
        tenant.limits()
                .latency(Duration.ofMillis(3), Duration.ofMillis(1))
                .maxRunTime(Duration.ofMillis(5), 503);
        assertThat(List.of(status(""), status("&From=2025-03-09"))).containsExactly(503, 200);
    }

    @Test
    void aSlowReportEndsWhenItsClientLeaves() throws IOException {
        tenant.limits().latency(Duration.ofHours(1), Duration.ZERO);
        try (Socket client = connect(journalRequest())) {
            tenant.awaitRequest(1);
            assertThatThrownBy(() -> tenant.awaitAnswer(1, Duration.ofMillis(50)))
                    .hasMessageContaining("has not been answered");
            assertThat(client.getInputStream().available()).isZero();
        }
        assertThat(tenant.awaitAnswer(1).status()).isZero();
    }

    @Test
    void quotasFollowTheTenantsClock() {
        tenant.limits().quota(2, Duration.ofHours(1)).quota(3, Duration.ofDays(1));
        assertThat(List.of(status(""), status(""), status(""))).containsExactly(200, 200, 429);
        clock.advance(Duration.ofHours(1));
        assertThat(List.of(status(""), status(""))).containsExactly(200, 429);
        clock.set(clock.today().plusDays(1));
        assertThat(status("")).isEqualTo(200);
    }

    @Test
    void concurrencyIsLimitedAndObserved() {
        tenant.limits().maxConcurrent(2);
        tenant.faults().next(2, Fault.stallBeforeHeaders());
        List<CompletableFuture<HttpResponse<String>>> running = List.of(getLater(), getLater());
        tenant.faults().awaitStalled(2);
        assertThat(status("")).isEqualTo(429);
        tenant.faults().release();
        assertThat(running).allMatch(response -> response.join().statusCode() == 200);
        assertThat(tenant.peakConcurrency()).isEqualTo(3);
    }

    @Test
    void requestsInTurnNeverOverlap() throws IOException {
        for (int i = 0; i < 40; i++) {
            assertThat(i % 2 == 0 ? get(journal.url()).body() : exchange(journalRequest()))
                    .contains(WHOLE);
            assertThat(tenant.requests().get(i).finished()).isTrue();
        }
        assertThat(tenant.peakConcurrency()).isEqualTo(1);
    }
}
