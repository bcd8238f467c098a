package io.github.flinkworkday.benchmarks;

import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Test;

import java.math.BigDecimal;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

class TotalsTest {
    @Test
    void matchTheJournalUnlessTwoRowsTradeAmounts() {
        List<ReportRow> rows = Samples.journal(2, 1).rows();
        ReportRow first = rows.get(0);
        ReportRow second = rows.get(1);

        assertThat(totals(first, first).plus(totals(second, second)))
                .isEqualTo(Totals.ofJournal(2));
        assertThat(totals(first, second).plus(totals(second, first)))
                .isNotEqualTo(Totals.ofJournal(2));
    }

    private static Totals totals(ReportRow key, ReportRow amount) {
        return Totals.of(
                key.get("Journal_ID", String.class), amount.get("Amount", BigDecimal.class));
    }
}
