package io.github.flinkworkday.lakehouse;

import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.OpenTable;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.Staged;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.incremental.destination.TableState.Trait;
import io.github.flinkworkday.incremental.destination.TableWriter;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.lakehouse.format.Stamp;
import io.github.flinkworkday.lakehouse.table.LakeDestination;
import io.github.flinkworkday.lakehouse.testing.TestLake;
import io.github.flinkworkday.lakehouse.testing.TestLake.Kind;
import io.github.flinkworkday.testing.OtherEngine;

import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;

import io.delta.kernel.internal.deletionvectors.Base85Codec;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;

import static io.github.flinkworkday.incremental.testing.Journal.COLUMNS;
import static io.github.flinkworkday.incremental.testing.Journal.JOURNAL;
import static io.github.flinkworkday.incremental.testing.Journal.commit;
import static io.github.flinkworkday.incremental.testing.Journal.contents;
import static io.github.flinkworkday.incremental.testing.Journal.day;
import static io.github.flinkworkday.incremental.testing.Journal.load;
import static io.github.flinkworkday.incremental.testing.Journal.markAt;
import static io.github.flinkworkday.incremental.testing.Journal.type;
import static io.github.flinkworkday.incremental.testing.Journal.upsert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Between two loads someone else changes the table, and the next load is right or stops with the
 * cause.
 */
@Tag("thorough")
class OtherEnginesTest extends LakeTestBase {

    @Override
    void begin(Kind kind) throws Exception {
        super.begin(kind);
        load(destination, 2, "A 1 1", "B 1 1", "C 2 1", "D 2 1");
    }

    @ParameterizedTest
    @EnumSource(
            value = Kind.class,
            names = {"ICEBERG", "DELTA"})
    void pyIcebergAndDeltalakeUndoDeleteCompactAndExpire(Kind kind) throws Exception {
        begin(kind);
        load(destination, 3, "E 3 1");
        lake.otherEngine.run("undo", "");
        assertThat(destination.state(JOURNAL))
                .returns(day(2), TableState::mark)
                .returns(Map.of("note", "of day 2"), TableState::properties);
        assertThat(load(destination, 4, "E 3 1", "F 4 1").rows().inserted()).isEqualTo(2);
        lake.otherEngine.run("delete", "id = 'B'");
        try (TableWriter writer = destination.open(JOURNAL, Clock.systemUTC())) {
            lake.otherEngine.run("compact", "");
            lake.otherEngine.run("expire", "");
            assertThat(commit(writer, COLUMNS, upsert(), markAt(5), "A 5 2").marksBefore())
                    .containsValue(day(4));
        }
        assertThat(lake.otherEngine.read())
                .isEqualTo(
                        new OtherEngine.Seen(
                                "2026-03-05",
                                kind == Kind.DELTA ? "1 2" : "",
                                List.of(
                                        "A 2026-03-05 2",
                                        "C 2026-03-02 1",
                                        "D 2026-03-02 1",
                                        "E 2026-03-03 1",
                                        "F 2026-03-04 1")));
    }

    @Test
    void positionDeletesAreHonouredAndGoWithTheirFile() throws Exception {
        begin(Kind.ICEBERG);
        Table table = lake.icebergTable();
        PositionDeleteWriter<Void> deletes =
                Parquet.writeDeletes(
                                table.io()
                                        .newOutputFile(
                                                table.locationProvider()
                                                        .newDataLocation("deletes.parquet")))
                        .withSpec(table.spec())
                        .buildPositionWriter();
        try (deletes) {
            deletes.write(PositionDelete.<Void>create().set(onlyFile(table).location(), 3));
        }
        table.newRowDelta().addDeletes(deletes.toDeleteFile()).commit();
        assertThat(contents(destination)).hasSize(3);
        List<String> left = contents(destination);
        destination.maintain(JOURNAL, Duration.ZERO);
        assertThat(contents(destination)).isEqualTo(left);
        assertThat(lake.icebergTable().currentSnapshot().summary())
                .containsEntry("total-delete-files", "0")
                .containsEntry("total-records", "3");
        assertThat(lake.files(".parquet")).hasSize(1);
    }

    @Test
    void aDeletionVectorIsHonoured() throws Exception {
        begin(Kind.DELTA);
        RoaringBitmap positions = RoaringBitmap.bitmapOf(0, 1, 2);
        ByteBuffer vector =
                ByteBuffer.allocate(16 + positions.serializedSizeInBytes())
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putInt(1681511377)
                        .putLong(1)
                        .putInt(0);
        positions.serialize(vector);
        String file = lake.files(".parquet").get(0);
        commitToDelta(
                1,
                """
            {"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": ["deletionVectors"], "writerFeatures": ["deletionVectors"]}}
            {"remove": {"path": "%s", "dataChange": true}}
            {"add": {"path": "%1$s", "partitionValues": {}, "size": %s, "modificationTime": 0, "dataChange": true, "stats": "{\\"numRecords\\": 4}", "deletionVector": {"storageType": "i", "pathOrInlineDv": "%s", "sizeInBytes": %s, "cardinality": 3}}}
            """
                        .formatted(
                                file,
                                Files.size(lake.folder.resolve("fin/journal/" + file)),
                                Base85Codec.encodeBytes(vector.array()),
                                vector.capacity()));
        assertThat(load(destination, 3, "A 1 1").rows().inserted()).isEqualTo(1);
        assertThat(contents(destination)).hasSize(2).contains("A 1 1");
    }

    @Test
    void aFileWithoutStatisticsKeepsTheRowsThatStay() throws Exception {
        lake = new TestLake(Kind.DELTA, folder);
        lake.properties.remove("flink-workday.rows-per-file");
        destination = lake.destination();
        // Far more rows than bytes.
        String[] rows =
                IntStream.range(0, 6000)
                        .mapToObj(i -> "A " + (1 + i % 2) + " 1")
                        .toArray(String[]::new);
        Merge.Builder keyless = Merge.of(WriteMode.APPEND, List.of());
        load(destination, COLUMNS, keyless, markAt(2), rows);
        String file = lake.files(".parquet").get(0);
        commitToDelta(
                1,
                """
        {"add": {"path": "%s", "partitionValues": {}, "size": %s, "modificationTime": 0, "dataChange": false}}
        """
                        .formatted(file, Files.size(lake.folder.resolve("fin/journal/" + file))));
        load(
                destination,
                COLUMNS,
                keyless.deleteMissing(Scope.between("posted", day(2), day(3))),
                markAt(3),
                "B 3 1");
        assertThat(contents(destination)).containsExactly("A 1 1", "B 3 1");
    }

    @Test
    void maintenanceSparesARenamedTableWhoseFolderANewOneShares() throws Exception {
        begin(Kind.ICEBERG);
        TableIdentifier backup = TableIdentifier.of("fin", "backup");
        lake.icebergCatalog().renameTable(TableIdentifier.of("fin", "journal"), backup);
        load(destination, 3, "E 3 1");
        destination.maintain(JOURNAL, Duration.ZERO);
        assertThat(
                        Path.of(
                                onlyFile(lake.icebergCatalog().loadTable(backup))
                                        .location()
                                        .substring("file://".length())))
                .exists();
        destination.maintain(JOURNAL.sibling("backup"), Duration.ZERO);
        assertThat(contents(destination)).containsExactly("E 3 1");
    }

    @Test
    void aCopyOfAnIcebergFolderIsRefusedAndALinkToItIsNot() throws Exception {
        begin(Kind.ICEBERG);
        Function<Path, Destination> at =
                place ->
                        new LakeDestination(
                                new Address("iceberg:" + place, place, null, null, Map.of()));
        Path copy = Files.createDirectory(folder.resolve("copy"));
        Files.copy(lake.folder.resolve("catalog.db"), copy.resolve("catalog.db"));
        assertThatThrownBy(() -> at.apply(copy).maintain(JOURNAL, Duration.ZERO))
                .hasMessageContainingAll("is a copy", lake.folder.toString());
        load(at.apply(Files.createSymbolicLink(folder.resolve("link"), lake.folder)), 3, "E 3 1");
        assertThat(contents(destination)).hasSize(5);
    }

    @Test
    void aRenameKeepsTheValuesOfAColumnThatIsSpelledInAnotherCase() throws Exception {
        begin(Kind.ICEBERG);
        lake.icebergTable().updateSchema().renameColumn("amount", "AMOUNT").commit();
        load(
                destination,
                type("id STRING, posted DATE, pay INT"),
                upsert().rename("amount", "pay"),
                markAt(3));
        try (OpenTable table = destination.read(JOURNAL)) {
            assertThat(table.distinct(List.of("pay"), 9)).containsExactly(List.of(1));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"new column", "large bookmark", "expiry"})
    void aRollbackThatLeavesTheMarkAheadStopsAllButAFullRefresh(String circumstance)
            throws Exception {
        begin(Kind.ICEBERG);
        if (circumstance.equals("large bookmark")) {
            load(
                    destination,
                    COLUMNS,
                    upsert(),
                    markAt(
                            2,
                            Map.of(
                                    "partitions",
                                    new Random(1).ints(9000).boxed().toList().toString())));
        }
        long before = lake.icebergTable().currentSnapshot().snapshotId();
        load(
                destination,
                type(
                        circumstance.equals("new column")
                                ? "id STRING, other INT"
                                : "id STRING, amount INT"),
                upsert(),
                markAt(9),
                "E 1");
        Table table = lake.icebergTable();
        table.manageSnapshots().rollbackTo(before).commit();
        if (circumstance.equals("expiry")) {
            table.newAppend().commit();
            table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
        }
        assertThatThrownBy(() -> load(destination, 9, "F 9 1"))
                .hasMessageContainingAll("rolled back", "ahead of its rows", "full refresh");
        assertThatThrownBy(() -> destination.maintain(JOURNAL, Duration.ZERO))
                .hasMessageContaining("ahead of its rows");
        load(destination, COLUMNS, upsert().refresh(Merge.Refresh.FULL), markAt(3), "E 3 1");
        load(destination, 4, "F 4 1");
        assertThat(contents(destination)).containsExactly("E 3 1", "F 4 1");
    }

    @Test
    void fieldsAreFoundByTheirIdsAndSomeoneElsesColumnsStay() throws Exception {
        begin(Kind.ICEBERG);
        Function<String, CommitResult> loadLines =
                field -> {
                    try (TableWriter writer = destination.open(JOURNAL, Clock.systemUTC());
                            Staged staged =
                                    writer.stage(
                                            type(
                                                    "id STRING, lines ARRAY<ROW<%s INT>>"
                                                            .formatted(field)))) {
                        staged.add(
                                List.of(
                                        GenericRowData.of(
                                                StringData.fromString("A"),
                                                new GenericArrayData(
                                                        new Object[] {
                                                            GenericRowData.of(7), null
                                                        }))));
                        return writer.commit(staged, upsert().build(), markAt(3));
                    }
                };
        loadLines.apply("before");
        lake.icebergTable()
                .updateSchema()
                .renameColumn("lines.before", "after")
                .renameColumn("amount", "theirs")
                .addColumn("remark", Types.StringType.get())
                .commit();
        assertThat(loadLines.apply("after").rows().unchanged()).isEqualTo(1);
        assertThat(load(destination, 4, "B 4 4").addedColumns()).containsExactly("amount");
        try (OpenTable table = destination.read(JOURNAL)) {
            assertThat(table.state().otherColumns()).containsExactlyInAnyOrder("theirs", "remark");
            assertThat(table.distinct(List.of("theirs", "amount"), 9))
                    .containsExactly(Arrays.asList(1, null), List.of(1, 4));
        }
    }

    @Test
    void aTableThatSomeoneEmptiedSaysSo() throws Exception {
        begin(Kind.ICEBERG);
        try (TableWriter writer = destination.open(JOURNAL, Clock.systemUTC())) {
            lake.icebergTable().newDelete().deleteFile(onlyFile(lake.icebergTable())).commit();
            assertThatThrownBy(() -> commit(writer, COLUMNS, upsert(), markAt(3), "E 3 1"))
                    .hasMessageContaining("run it again");
        }
        assertThat(destination.state(JOURNAL).is(Trait.WAS_EMPTIED)).isTrue();
    }

    @Test
    void notesOfFormatVersion1AreRead() throws Exception {
        begin(Kind.ICEBERG);
        String stored =
"""
1:H4sIAAAAAAAA/62UQW+jMBCF/wryqdUGZMCEmBtqozZS2lRZtCt1VSEXhiwq2MiYRlGU/742LaHpVu\
olR773PHiex96jTNR1qVoU/UEsAMDUx5ixHE0QPFMakIwx16XoaYIkZELmKNqjF9g5GEWoNLZGigak2j\
lcKNBQFFbOdhbVUquYAme5urmZX2tFyQ6O9GcS3z38jyvWKvttT1rysDe1Xc/2aIJJ5JOIuM5sRl0SPI\
4roFC2FNt2LKV2DThpJVgOecpMoWRxN+//eDG9tH4vkltrubqKl5bh1uPqfj6sYrXouFmxuE8GptuM0K\
94fXUbry88l4Rk5k9JeDnojWgVGM91nMzRYYJqJl8SrQxogiqx0QnvUV/K7cG4ubFL661Lf+aEbkAp+Y\
Gx9uZMsaISW23NoWBdpT7AtAV1IpQ8k1ADV+krqzoY6mPfxp6WhSw3JTeHN/g0lIxvIC2kqD/a3aOixO\
cyJvBUAjP9kOG75K2eBDhhXaN32iN8RDz7a8qewBwqGH15J5kqBU9rc6xh6OtY39PzvkvvOCNnTo+eJz\
36KT38RXr4nOkFFKODvr8cttCqdZ/EdyOnLzpI8ya8z/bT4R+MRydlKgQAAA==""";
        lake.icebergTable().updateProperties().set(Stamp.NOTES, stored).commit();
        assertThat(destination.state(JOURNAL))
                .returns(day(9), TableState::mark)
                .returns(Map.of("note", "of day 9"), TableState::properties);
        assertThat(load(destination, 10, "A 10 2").rows().updated()).isEqualTo(1);
        assertThat(destination.log(JOURNAL, null, 9).entries).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "equality deletes",
                "data files in ORC",
                "a partition spec",
                "format version 3",
                "the required column 'id'",
                "type uuid",
                "format version 9",
                "is damaged"
            })
    void whatIcebergCommitsWouldNotHonourIsRefusedByName(String feature) throws Exception {
        begin(Kind.ICEBERG);
        Table table = lake.icebergTable();
        switch (feature) {
            case "equality deletes" ->
                    table.newRowDelta()
                            .addDeletes(
                                    FileMetadata.deleteFileBuilder(table.spec())
                                            .ofEqualityDeletes(1)
                                            .withPath("deletes.parquet")
                                            .withFileSizeInBytes(1)
                                            .withRecordCount(1)
                                            .build())
                            .commit();
            case "data files in ORC" ->
                    table.newAppend()
                            .appendFile(
                                    DataFiles.builder(table.spec())
                                            .withPath("rows.orc")
                                            .withFileSizeInBytes(1)
                                            .withRecordCount(1)
                                            .build())
                            .commit();
            case "a partition spec" -> table.updateSpec().addField("posted").commit();
            case "format version 3" -> table.updateProperties().set("format-version", "3").commit();
            case "type uuid" ->
                    table.updateSchema().addColumn("theirs", Types.UUIDType.get()).commit();
            case "format version 9" ->
                    table.updateProperties().set(Stamp.NOTES, "9:anything").commit();
            case "is damaged" -> table.updateProperties().set(Stamp.NOTES, "1:anything").commit();
            default -> table.updateSchema().allowIncompatibleChanges().requireColumn("id").commit();
        }
        assertThatThrownBy(() -> load(destination, 3, "E 3 1")).hasMessageContaining(feature);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
        delta.appendOnly           | true        | delta.appendOnly
        delta.enableChangeDataFeed | true        | delta.enableChangeDataFeed
        delta.constraints.positive | amount > 0  | a check constraint
        delta.columnMapping.mode   | name        | column mapping
        """)
    void whatDeltaCommitsWouldNotHonourIsRefusedByName(
            String property, String value, String feature) throws Exception {
        begin(Kind.DELTA);
        String metadata =
                Files.readAllLines(
                                lake.folder.resolve(
                                        "fin/journal/_delta_log/%020d.json".formatted(0)))
                        .stream()
                        .filter(line -> line.startsWith("{\"metaData\""))
                        .findFirst()
                        .orElseThrow();
        commitToDelta(
                1,
                metadata.replace(
                        "\"configuration\":{",
                        "\"configuration\":{\"%s\":\"%s\",".formatted(property, value)));
        assertThatThrownBy(() -> load(destination, 3, "E 3 1"))
                .hasMessageContainingAll(feature, "does not support");
    }

    private void commitToDelta(int version, String actions) throws IOException {
        Files.writeString(
                lake.folder.resolve("fin/journal/_delta_log/%020d.json".formatted(version)),
                actions);
    }

    private static DataFile onlyFile(Table table) {
        return table.newScan().planFiles().iterator().next().file();
    }
}
