package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.lakehouse.testing.TestLake;

import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;

import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

import static io.github.flinkworkday.incremental.testing.Journal.JOURNAL;
import static io.github.flinkworkday.incremental.testing.Journal.load;
import static io.github.flinkworkday.incremental.testing.Journal.many;
import static io.github.flinkworkday.incremental.testing.Journal.type;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class LakeReaderTest {
    @TempDir private Path folder;
    @AutoClose private TestLake lake;

    @ParameterizedTest
    @CsvSource({"DELTA, 70, 1", "ICEBERG, 130000, 50000"})
    void eachRowOfManyOrLargeFilesComesOnce(TestLake.Kind kind, int rows, String rowsPerFile)
            throws Exception {
        lake = new TestLake(kind, folder);
        lake.properties.put("flink-workday.rows-per-file", rowsPerFile);
        load(lake.destination(), 1, many(rows, 1));
        assertThat(ids()).hasSize(rows).doesNotHaveDuplicates();
    }

    @Test
    void aRowThatIsMarkedAsDeletedIsLeftOut() throws Exception {
        lake = new TestLake(TestLake.Kind.ICEBERG, folder);
        load(lake.destination(), 3, "A 1 1", "B 2 2", "C 3 3");
        Table table = lake.icebergTable();
        String data = table.location() + "/data/" + lake.files(".parquet").get(0);
        OutputFile file = table.io().newOutputFile(table.location() + "/data/deletes.parquet");
        PositionDeleteWriter<Void> deletes =
                Parquet.writeDeletes(file).withSpec(table.spec()).buildPositionWriter();
        try (deletes) {
            deletes.write(PositionDelete.<Void>create().set(data, 1));
        }
        table.newRowDelta().addDeletes(deletes.toDeleteFile()).commit();
        assertThat(ids()).containsExactly("A", "C");
    }

    @Test
    void aColumnThatHasGoneSincePlanningStopsTheRead() throws Exception {
        lake = new TestLake(TestLake.Kind.ICEBERG, folder);
        load(lake.destination(), 1, "A 1 1");
        lake.icebergTable().updateSchema().renameColumn("id", "code").commit();
        assertThatThrownBy(this::ids).hasMessageContaining("have changed");
    }

    private List<String> ids() throws Exception {
        List<String> ids = new ArrayList<>();
        try (CloseableIterator<RowData> rows =
                new LakeReader(lake.address()).rows(JOURNAL, type("id STRING"))) {
            rows.forEachRemaining(row -> ids.add(row.getString(0).toString()));
        }
        return ids;
    }
}
