package io.github.flinkworkday.connector;

import io.github.flinkworkday.connector.config.WorkdayOptions;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.simulator.ReportRow;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.connector.testframe.environment.MiniClusterTestEnvironment;
import org.apache.flink.connector.testframe.external.ExternalContextFactory;
import org.apache.flink.connector.testframe.external.ExternalSystemSplitDataWriter;
import org.apache.flink.connector.testframe.external.source.DataStreamSourceExternalContext;
import org.apache.flink.connector.testframe.external.source.TestingSourceSettings;
import org.apache.flink.connector.testframe.junit.annotations.TestContext;
import org.apache.flink.connector.testframe.junit.annotations.TestEnv;
import org.apache.flink.connector.testframe.junit.annotations.TestSemantics;
import org.apache.flink.connector.testframe.testsuites.SourceTestSuiteBase;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.util.CloseableIterator;

import java.net.URL;
import java.time.Duration;
import java.time.LocalDate;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Flink's own suite. Each batch of records is a day of the report. */
class WorkdaySourceSuiteITCase extends SourceTestSuiteBase<String> {
    @TestEnv MiniClusterTestEnvironment flink = new MiniClusterTestEnvironment();
    @TestSemantics CheckpointingMode[] semantics = {CheckpointingMode.AT_LEAST_ONCE};

    @TestContext
    ExternalContextFactory<Days> days =
            name ->
                    new Days(
                            name.matches("(?i).*metrics.*")
                                    ? Duration.ofHours(1)
                                    : Duration.ofMillis(100));

    private final Set<String> checkedEarlier = new HashSet<>();

    /**
     * An update reads the mark's day again. The suite allows repeats, but forgets the records of a
     * test's first half when it checks the second.
     */
    @Override
    protected void checkResultWithSemantic(
            CloseableIterator<String> results,
            List<List<String>> expected,
            CheckpointingMode semantic,
            Integer limit) {
        Iterator<String> unseen =
                Stream.generate(() -> results.hasNext() ? results.next() : null)
                        .takeWhile(Objects::nonNull)
                        .filter(record -> !checkedEarlier.contains(record))
                        .iterator();
        super.checkResultWithSemantic(
                CloseableIterator.adapterForIterator(unseen), expected, semantic, limit);
        expected.forEach(checkedEarlier::addAll);
    }

    static final class Days implements DataStreamSourceExternalContext<String> {
        private final Journal journal = new Journal();
        private final Duration pollInterval;
        private int batches;

        Days(Duration pollInterval) {
            this.pollInterval = pollInterval;
        }

        @Override
        public Source<String, ?, ?> createSource(TestingSourceSettings settings) {
            journal.set(
                    "cursor.start",
                    "coalesce(current_offset(), date('2020-01-01'))",
                    "cursor.end",
                    "2020-01-12",
                    "scan.window-size",
                    "1 d");
            // After a savepoint within an update, the suite writes to days already read.
            journal.set("cursor.lookback", "12 d");
            WorkdaySourceBuilder<String> builder =
                    WorkdaySource.<String>builder()
                            .addColumn("ID", DataTypes.STRING())
                            .addColumn("Posted", DataTypes.DATE())
                            .setPrimaryKey("ID")
                            .setRecordMapper(row -> row.getFieldAs("ID"), Types.STRING);
            journal.options.forEach(builder::setOption);
            if (settings.getBoundedness() == Boundedness.CONTINUOUS_UNBOUNDED) {
                builder.setOption(WorkdayOptions.SCAN_POLL_INTERVAL, pollInterval);
            }
            return builder.build();
        }

        @Override
        public ExternalSystemSplitDataWriter<String> createSourceSplitDataWriter(
                TestingSourceSettings settings) {
            return new ExternalSystemSplitDataWriter<>() {
                @Override
                public void writeRecords(List<String> records) {
                    LocalDate day = LocalDate.of(2020, 1, ++batches);
                    journal.report.addAll(
                            records.stream()
                                    .map(id -> ReportRow.of("ID", id, "Posted", day))
                                    .toList());
                }

                @Override
                public void close() {}
            };
        }

        @Override
        public List<String> generateTestData(TestingSourceSettings settings, int split, long seed) {
            return IntStream.range(0, 50 + new Random(seed).nextInt(100))
                    .mapToObj(i -> seed + "-" + split + "-" + i)
                    .toList();
        }

        @Override
        public TypeInformation<String> getProducedType() {
            return Types.STRING;
        }

        @Override
        public List<URL> getConnectorJarPaths() {
            return List.of();
        }

        @Override
        public void close() {
            journal.tenant.close();
        }
    }
}
