package io.github.flinkworkday.connector.source.enumerator;

import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Prompt;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import java.util.List;

import static io.github.flinkworkday.connector.testing.Cluster.errorOf;
import static io.github.flinkworkday.connector.testing.Journal.day;
import static io.github.flinkworkday.connector.testing.Journal.row;
import static org.assertj.core.api.Assertions.assertThat;

/** Prompts that the report has, but that do not do what the table takes them to. */
class UnheededPromptsTest {
    @RegisterExtension final Journal journal = new Journal();
    @RegisterExtension final SteppedSource source = new SteppedSource();

    @Test
    void anIgnoredPartitionPromptStopsBeforeARowIsEmitted() throws Exception {
        partitioned("X;Y;Z").report.changePrompt("Company", Prompt::ignored);

        assertThat(errorOf(this::startPartitions))
                .hasMessageContainingAll(
                        "ignore the prompt Company", "'partition.Firm.may-repeat'");
        assertThat(source.takeRows()).isEmpty();
    }

    @Test
    void equalPartitionsAreLoadedWithoutProbesOnceAllowed() throws Exception {
        partitioned("X;Y")
                .set("partition.Firm.may-repeat", "true")
                .report
                .changePrompt("Company", Prompt::ignored);

        startPartitions();

        assertThat(source.takeRows()).containsExactly("A", "B", "A", "B");
        assertThat(journal.runs()).hasSize(2);
    }

    @Test
    void onePairThatDiffersIsProofForGood() throws Exception {
        partitioned("X;Y;Z").report.add(row("A", "03-02", 1).with("Company", "Z"));

        startPartitions();
        assertThat(source.takeRows()).containsExactly("A", "B", "A");
        assertThat(askedCompanies()).containsExactly("X", "Z", "Y", "X", "Y", "Z");

        journal.tenant.clearRequests();
        source.restore();
        assertThat(askedCompanies()).containsExactly("X", "Y", "Z");
    }

    @Test
    void eachPartitionColumnIsJudgedByItself() {
        partitioned("X;Y")
                .set(
                        "partition.Day.prompt",
                        "From",
                        "partition.Day.values",
                        "2026-01-01;2026-02-01");

        assertThat(
                        errorOf(
                                () ->
                                        source.start(
                                                journal,
                                                "ID STRING, Firm STRING, `Day` DATE",
                                                List.of("ID", "Firm", "Day"))))
                .hasMessageContaining("'partition.Day.may-repeat'");
        assertThat(source.takeRows()).isEmpty();
    }

    @Test
    void promptsThatFilterAnotherFieldThanTheCursorStop() {
        journal.report
                .addColumn(Column.date("Paid"))
                .add(row("A", "03-02", 1).with("Paid", day("03-06")))
                .changePrompt("From", prompt -> prompt.wiredTo("Paid"))
                .changePrompt("To", prompt -> prompt.wiredTo("Paid"));

        assertThat(errorOf(() -> source.start(journal)))
                .hasMessageContainingAll("whose Posted is 2026-03-02", "must filter another field");
    }

    private Journal partitioned(String companies) {
        journal.report.add(
                row("A", "03-02", 1).with("Company", "X"),
                row("B", "03-02", 2).with("Company", "Y"));
        return journal.asSnapshot()
                .set("partition.Firm.prompt", "Company", "partition.Firm.values", companies);
    }

    private void startPartitions() throws Exception {
        source.start(journal, "ID STRING, Firm STRING", List.of("ID", "Firm"));
    }

    private List<String> askedCompanies() {
        return journal.runs().stream().map(request -> request.parameter("Company")).toList();
    }
}
