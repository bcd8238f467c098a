package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.DatedTableFactory;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.PollingJob;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.util.TestStreamEnvironment;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import static io.github.flinkworkday.connector.testing.Journal.day;
import static org.assertj.core.api.Assertions.assertThat;

/** Reactive mode gives each step all the slots that there are, whatever its parallelism says. */
@Tag("thorough")
class ReactiveModeITCase {
    @RegisterExtension final Journal journal = new Journal().set("scan.poll-interval", "50 ms");
    @RegisterExtension final PollingJob job = new PollingJob();

    @Test
    void aTableThatDeletesFollowsTheReportAsTheClusterGrows() throws Exception {
        Configuration settings =
                Configuration.fromMap(
                        Map.of(
                                "scheduler-mode", "reactive",
                                "rest.bind-address", "127.0.0.1",
                                "rest.bind-port", "0",
                                "execution.checkpointing.interval", "100 ms",
                                "jobmanager.adaptive-scheduler.executing.cooldown-after-rescaling",
                                        "0 s",
                                "jobmanager.adaptive-scheduler.executing.resource-stabilization-timeout",
                                        "0 s"));
        MiniCluster cluster =
                new MiniCluster(
                        new MiniClusterConfiguration.Builder()
                                .setConfiguration(settings)
                                .setNumTaskManagers(2)
                                .setCommonBindAddress("127.0.0.1")
                                .build());
        cluster.start();
        journal.add("oldest", "03-01", 1).add("gone", "03-03", 2).add("edited", "03-09", 3);
        try {
            job.start(
                    new TestStreamEnvironment(cluster, settings, 1, List.of(), List.of()),
                    journal.ddl(Journal.KEYED),
                    "SELECT * FROM journal");
            job.awaitTable(journal.expected());

            cluster.startTaskManager();
            job.awaitThat(() -> assertThat(parallelisms(cluster)).containsExactly(3, 1, 3));
            journal.report.delete("gone").update("edited", "Amount", 30);
            DatedTableFactory.setToday(day("03-11"));

            job.awaitTable(journal.expected());
        } finally {
            job.cancel();
            cluster.close();
        }
    }

    private List<Integer> parallelisms(MiniCluster cluster) throws Exception {
        List<Integer> ofSteps = new ArrayList<>();
        cluster.getArchivedExecutionGraph(job.client().getJobID())
                .get()
                .getVerticesTopologically()
                .forEach(step -> ofSteps.add(step.getParallelism()));
        return ofSteps;
    }
}
