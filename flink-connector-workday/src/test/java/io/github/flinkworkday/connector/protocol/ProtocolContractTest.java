package io.github.flinkworkday.connector.protocol;

import io.github.flinkworkday.connector.budget.RequestGate;
import io.github.flinkworkday.connector.budget.RequestGates;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.row.packing.FieldSurvey;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.Reading;
import io.github.flinkworkday.connector.testing.Tables;
import io.github.flinkworkday.simulator.Fault;

import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.InstantiationUtil;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;

import static io.github.flinkworkday.connector.testing.Journal.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** What the rest of the connector relies on, of each protocol alike. */
class ProtocolContractTest {
    @Nested
    class OfRaas extends Contract {
        @Override
        void choose() {
            journal.useRefreshToken();
        }
    }

    @Nested
    class OfWql extends Contract {
        @Override
        void choose() {
            journal.asQuery("SELECT ID, Posted, Amount, Memo, Changed FROM Journal");
        }
    }

    @Nested
    class OfWqlInPages extends OfWql {
        @Override
        void choose() {
            super.choose();
            journal.tenant.wql().maxPageRows(4);
        }
    }

    abstract static class Contract {
        @RegisterExtension final Journal journal = new Journal();

        abstract void choose();

        @BeforeEach
        void addTwoRowsADay() {
            choose();
            for (int i = 0; i < 20; i++) {
                journal.report.add(
                        row("K" + i, "03-%02d".formatted(1 + i / 2), i)
                                .with("Company", i % 2 == 0 ? "A & B" : "O'Neil"));
            }
        }

        @Test
        void describesItsFieldsWithTheirTypes() {
            RowType fields =
                    new Specification(journal.options)
                            .withFields()
                            .fields(Specification.NUMBER)
                            .orElseThrow();
            assertThat(fields.getFields())
                    .containsAll(
                            Tables.columns(
                                            "ID STRING, Posted DATE, Amount DECIMAL(38, 18), Changed TIMESTAMP_LTZ(3)")
                                    .getFields());
        }

        @Test
        void aSnapshotHasEachRowOnce() {
            assertThat(Reading.of(journal.asSnapshot(), Journal.COLUMNS))
                    .isEqualTo(journal.expected());
        }

        @Test
        void noRowsAreAnEmptyTable() {
            journal.report.clear();
            assertThat(Reading.of(journal, Journal.COLUMNS)).isEmpty();
        }

        @Test
        void windowsOfDaysAddUpWithoutAKey() {
            journal.set("scan.window-size", "3 d");
            assertThat(Reading.of(journal, Journal.COLUMNS)).isEqualTo(journal.expected());
        }

        @Test
        void aRangeHasBothOfItsBoundsAndNothingBeyond() {
            journal.set("cursor.start", "date('2026-03-02')", "cursor.end", "date('2026-03-03')");
            assertThat(Reading.of(journal, "ID STRING, Posted DATE"))
                    .containsExactly("K2 03-02", "K3 03-02", "K4 03-03", "K5 03-03");
        }

        @Test
        void aPromptsValueStaysText() {
            journal.asSnapshot().set("prompt.Company", "O'Neil");
            assertThat(Reading.of(journal, "ID STRING")).hasSize(10).contains("K1");
            journal.set("prompt.Company", "A & B') OR (ID != '");
            assertThat(Reading.of(journal, "ID STRING")).isEmpty();
        }

        @Test
        void eachPartitionHasItsOwnRows() {
            journal.asSnapshot()
                    .set(
                            "partition.owner.prompt",
                            "Company",
                            "partition.owner.values",
                            "A & B;O'Neil");
            assertThat(Reading.of(journal, "ID STRING, owner STRING"))
                    .hasSize(20)
                    .contains("K0 A & B", "K1 O'Neil");
        }

        @Test
        void noPassingFaultLosesOrDoublesARow() {
            for (Fault fault : Fault.transientFaults()) {
                journal.tenant.faults().next(fault);
                assertThat(Reading.of(journal, Journal.COLUMNS))
                        .as("after %s", fault)
                        .isEqualTo(journal.expected());
            }
        }

        @Test
        void aResultThatIsTooLargeIsHalved() {
            journal.tenant.limits().maxRows(6, 406);
            assertThat(Reading.of(journal, Journal.COLUMNS)).isEqualTo(journal.expected());
        }

        @Test
        void oneThatCannotBeHalvedStopsWithAWayOut() {
            journal.tenant.limits().maxRows(6, 406);
            assertThat(errorOfReading(journal.asSnapshot()))
                    .hasMessageContainingAll("nor cut it smaller", "'split.prompt'");
        }

        @Test
        void anExpiredTokenIsRenewed() {
            Reading.of(journal, Journal.COLUMNS);
            journal.tenant.signIn().expireAccessTokens();
            assertThat(Reading.of(journal, Journal.COLUMNS)).isEqualTo(journal.expected());
        }

        @Test
        void refusedCredentialsAreSentOnceAndNeverShown() {
            journal.set("oauth.client-secret", "not-the-right-one");
            WorkdayException error = errorOfReading(journal);
            assertThat(error.getKind()).isEqualTo(WorkdayException.Kind.SIGN_IN);
            assertThat(error).hasMessageNotContaining("not-the-right-one");
            assertThat(journal.tenant.signIn().failedSignIns()).isEqualTo(1);
        }

        @Test
        void aRefusalIsNotRepeated() {
            journal.tenant.faults().always(Fault.status(403));
            assertThat(errorOfReading(journal).getKind()).isEqualTo(WorkdayException.Kind.REPORT);
            assertThat(journal.runs()).hasSize(1);
        }

        @Test
        void aValueThatDoesNotFitNamesItsColumn() {
            journal.report.update("K19", "Amount", new BigDecimal("0.001"));
            assertThat(errorOfReading(journal).getColumn()).isEqualTo("Amount");
        }

        @Test
        void theGateSeesEveryRequest() {
            AtomicInteger turns = new AtomicInteger();
            UUID gate =
                    RequestGates.add(
                            forRows -> {
                                turns.incrementAndGet();
                                return new RequestGate.Pass() {};
                            });
            Reading.of(
                    ReportTable.standalone(
                                    journal.options, Tables.columns(Journal.COLUMNS), List.of())
                            .through(gate));
            RequestGates.remove(gate);
            assertThat(journal.tenant.requests()).isNotEmpty().hasSize(turns.get());
        }

        @Test
        void closingEndsAReadThatHangs() throws Exception {
            journal.tenant.faults().always(Fault.stallMidBody());
            ReportTable table =
                    new ReportTable(
                            journal.asSnapshot().options,
                            Tables.columns(Journal.COLUMNS),
                            List.of());
            Connection connection = table.protocol.connect(table.endpoint);
            FutureTask<Boolean> read =
                    new FutureTask<>(
                            () -> {
                                connection.survey(
                                        Map.of(), new FieldSurvey(new FieldTree()), new Traffic());
                                return true;
                            });
            new Thread(read).start();
            journal.tenant.faults().awaitStalled(1);
            connection.close();
            assertThatThrownBy(read::get).hasCauseInstanceOf(RequestFailure.class);
        }

        @Test
        void itTravelsInAJobAndKeepsItsIdentityAndTenant() throws Exception {
            ReportTable table =
                    ReportTable.standalone(
                            journal.options, Tables.columns(Journal.COLUMNS), List.of());
            ReportTable copy = InstantiationUtil.clone(table);
            assertThat(copy.reportIdentity()).isEqualTo(table.reportIdentity());
            assertThat(Reading.of(copy)).isEqualTo(journal.expected());
            Specification source = new Specification(journal.options);
            assertThat(source.tenant()).isEqualTo(journal.tenant.baseUrl() + "/acme");
            assertThat(source.tenantIn(source.hostAndPath())).isEqualTo("127.0.0.1/acme");
        }

        private static WorkdayException errorOfReading(Journal journal) {
            return Cluster.errorOf(() -> Reading.of(journal, Journal.COLUMNS));
        }
    }
}
