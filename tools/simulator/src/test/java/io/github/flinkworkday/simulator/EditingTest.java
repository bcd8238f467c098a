package io.github.flinkworkday.simulator;

import org.junit.jupiter.api.Test;

import java.math.BigDecimal;
import java.net.http.HttpResponse;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class EditingTest extends TenantFixture {
    @Test
    void rowsAreAddedReplacedChangedAndDeleted() {
        journal.add(ReportRow.of("ID", "A", "Amount", 9));
        assertThat(ids("")).isEqualTo("AABC");
        journal.put(ReportRow.of("ID", "A", "Amount", 5))
                .update("B", row -> row.with("ID", "D"))
                .delete("C");
        assertThat(ids("")).isEqualTo("AD");
        assertThat(journal.table())
                .containsExactly(
                        Arrays.asList("A", null, new BigDecimal(5)),
                        List.of("D", LocalDate.of(2025, 3, 9), new BigDecimal(2)));
        assertThatThrownBy(() -> journal.row("B")).hasMessageContaining("no row with the key B");
    }

    @Test
    void aRefusedEditChangesNothing() {
        assertThatThrownBy(() -> journal.put(ReportRow.of("ID", "A"), ReportRow.of("Id", "B")))
                .hasMessageContaining("no column Id");
        assertThatThrownBy(() -> journal.update("A", "Dya", null))
                .hasMessageContaining("no column Dya");
        assertThatThrownBy(() -> journal.updateWhere(row -> true, row -> row.with("Day", "x")))
                .hasMessageContaining("does not fit column Day DATE, written as 2025-01-15");
        assertThatThrownBy(() -> journal.renameColumn("Day", "ID"))
                .hasMessageContaining("already has");
        assertThat(get(journal.url()).body()).isEqualTo(WHOLE);
    }

    @Test
    void keysCanHaveSeveralColumnsOfAnyType() {
        Report lines =
                Report.named("Lines")
                        .columns(Column.date("Day"), Column.decimal("Line"))
                        .key("Day", "Line")
                        .row("2025-01-01", "1.0")
                        .row("2025-01-01", 2)
                        .build();
        assertThat(lines.delete(List.of("2025-01-01", 1)).table("Line"))
                .containsExactly(List.of(new BigDecimal(2)));
    }

    @Test
    void columnsAreRenamedRetypedAndDropped() {
        journal.renameColumn("Day", "Posted")
                .renameColumn("ID", "Key")
                .retypeColumn("Amount", Column.Type.BOOLEAN)
                .delete("C");
        assertThat(entries(journal.url() + "&From=2025-03-09"))
                .containsExactly(Map.of("Key", "B", "Posted", "2025-03-09"));
        assertThat(journal.row("A").get("Amount")).isEqualTo(true);
        journal.dropColumn("Posted");
        assertThat(get(journal.url(Format.CSV)).body()).isEqualTo("Key,Amount\r\nA,1\r\nB,\r\n");
        assertThat(get(journal.baseUrl() + "?xsds").body())
                .contains("\"Amount\" type=\"xsd:boolean\"")
                .doesNotContain("Posted");
    }

    @Test
    void lostPermissionsHideRowsAndFields() {
        journal.hideRows(row -> !row.get("ID").equals("B")).hideColumn("Amount");
        assertThat(entries(journal.url())).containsExactly(Map.of("ID", "B", "Day", "2025-03-09"));
        assertThat(journal.table("ID", "Amount")).containsExactly(Arrays.asList("B", null));
        assertThat(get(journal.baseUrl() + "?xsd").body()).contains("Amount");
        assertThat(get(journal.showAll().url()).body()).isEqualTo(WHOLE);
    }

    @Test
    void hooksEditAroundAResponse() {
        tenant.beforeRequest(request -> journal.add(ReportRow.of("ID", "b" + request.number())));
        tenant.afterRequest(request -> journal.add(ReportRow.of("ID", "a" + request.rows())));
        assertThat(ids("")).isEqualTo("ABCb1");
        tenant.clearHooks();
        assertThat(ids("")).isEqualTo("ABCb1a4");
    }

    @Test
    void aFailedHookIsNotSwallowed() {
        tenant.beforeRequest(request -> journal.delete("missing"));
        assertThat(status("")).isEqualTo(500);
        assertThatThrownBy(tenant::close).hasMessageContaining("no row with the key missing");
    }

    @Test
    void aResponseKeepsItsRowsWhileTheReportChanges() {
        tenant.faults().next(Fault.stallMidBody());
        CompletableFuture<HttpResponse<String>> response = getLater();
        tenant.faults().awaitStalled(1);
        journal.update("C", "Amount", 7).dropColumn("Day");
        tenant.faults().release();
        assertThat(response.join().body()).isEqualTo(WHOLE);
    }

    @Test
    void atomicEditsAreNeverSeenHalfDone() {
        CompletableFuture<Void> reading =
                CompletableFuture.runAsync(
                        () -> IntStream.range(0, 30).forEach(i -> assertThat(ids("")).hasSize(3)));
        while (!reading.isDone()) {
            journal.atomically(
                    () -> {
                        journal.delete("A");
                        Thread.yield();
                        journal.add(ReportRow.of("ID", "A"));
                    });
            Thread.yield();
        }
        reading.join();
    }
}
