package io.github.flinkworkday.connector.budget;

import io.github.flinkworkday.connector.error.RequestFailure.Reason;

import org.junit.jupiter.api.Test;

import java.util.stream.IntStream;

import static org.assertj.core.api.Assertions.assertThat;

class TableBudgetTest {
    private final TableBudget budget = new TableBudget(8, 500);

    @Test
    void theFirstRequestGoesAloneAndSoDoesOneDuringMaintenance() {
        budget.goAlone();
        assertThat(room()).isEqualTo(1);
        succeed();
        assertThat(room()).isEqualTo(8);
        budget.sent(0);
        budget.failed(Reason.MAINTENANCE, 0);
        assertThat(room()).isEqualTo(1);
    }

    @Test
    void throttlingPausesAllRequestsAndHalvesThemUntilSomeSucceed() {
        budget.sent(500);
        budget.sent(1000);
        assertThat(budget.dueAt()).isEqualTo(1500);
        budget.failed(Reason.THROTTLED, 3000);
        budget.failed(Reason.BROKEN, 2000);
        assertThat(budget.dueAt()).isEqualTo(3000);
        assertThat(room()).isEqualTo(4);
        IntStream.range(0, 30).forEach(i -> succeed());
        assertThat(room()).isEqualTo(8);
    }

    private void succeed() {
        budget.sent(0);
        budget.succeeded();
    }

    private int room() {
        int sent = 0;
        for (; budget.dueAt() != TableBudget.NEVER; sent++) {
            budget.sent(0);
        }
        IntStream.range(0, sent).forEach(i -> budget.released());
        return sent;
    }
}
