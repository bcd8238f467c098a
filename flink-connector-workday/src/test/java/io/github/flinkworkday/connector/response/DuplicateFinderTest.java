package io.github.flinkworkday.connector.response;

import io.github.flinkworkday.connector.row.RowLayout;
import io.github.flinkworkday.connector.row.cell.Bytes;
import io.github.flinkworkday.connector.row.packing.RowPacker;
import io.github.flinkworkday.connector.testing.Tables;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;

import static org.assertj.core.api.Assertions.assertThat;

class DuplicateFinderTest {
    @Test
    void findsRepeatsAcrossPassesAndLeavesNoFile(@TempDir Path folder) throws IOException {
        int rows = 300_000;
        BitSet expected = new BitSet();
        RowLayout layout = Tables.journal().layout;
        Bytes key = new Bytes();
        try (DuplicateFinder finder = new DuplicateFinder(folder.toString())) {
            RowPacker packer = new RowPacker(layout, null, row -> row.appendKey(key));
            for (int row = 0; row < rows + 300; row++) {
                int id = row < rows ? row : (row - rows) * 1000;
                key.clear();
                packer.beginEntry().field("ID").text("K" + id, false);
                packer.endEntry();
                finder.add(key, row == rows + 7 ? -1 : id);
                expected.set(id, row >= rows);
            }

            assertThat(finder.findSuperseded()).isEqualTo(expected);
            assertThat(finder.conflict()).isEqualTo(rows + 7);
        }
        assertThat(folder).isEmptyDirectory();
    }
}
