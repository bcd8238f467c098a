package io.github.flinkworkday.connector.testing;

import io.github.flinkworkday.connector.driver.UpdateDriver;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.protocol.Connection;
import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.response.ResponseReader;
import io.github.flinkworkday.connector.response.SpooledResponse;
import io.github.flinkworkday.connector.row.RowLayout;
import io.github.flinkworkday.connector.row.RowUnpacker;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Update;
import io.github.flinkworkday.connector.update.Window;
import io.github.flinkworkday.connector.update.WindowSizer;

import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Makes a table's first update in the calling thread, with the real driver and no waits. */
public final class Reading {
    private Reading() {}

    /** Each row as {@link Journal#text} writes it, sorted. */
    public static List<String> of(Journal journal, String columns, String... key) {
        return of(ReportTable.standalone(journal.options, Tables.columns(columns), List.of(key)));
    }

    public static List<String> of(ReportTable table) {
        Instant now = DatedTableFactory.now;
        UpdateDriver driver = new UpdateDriver(table, new Random(1));
        driver.begin(
                new Update(
                        1,
                        table.shape,
                        new WindowSizer(table.shape, 1),
                        table.shape.next(Progress.NONE, now)));
        List<String> rows = new ArrayList<>();
        try (Connection connection = table.protocol.connect(table.endpoint)) {
            ResponseReader reader = new ResponseReader(table, connection);
            while (driver.dueAt(now) != UpdateDriver.NEVER) {
                Window window = driver.take(0);
                try (SpooledResponse response =
                        reader.rows(driver.requestFor(window), 1, "", table.newTraffic())) {
                    rows.addAll(texts(response, table.layout));
                    driver.read(window, response.result(), response.fields(), response.badRows());
                } catch (RequestFailure failure) {
                    driver.failed(window, failure, 0);
                }
            }
        }
        return rows.stream().sorted().toList();
    }

    private static List<String> texts(SpooledResponse response, RowLayout layout) {
        RowUnpacker unpacker =
                new RowUnpacker(layout, IntStream.range(0, layout.type.getFieldCount()).toArray());
        var converter =
                DataStructureConverters.getConverter(
                        TypeConversions.fromLogicalToDataType(layout.type));
        converter.open(Reading.class.getClassLoader());
        List<String> rows = new ArrayList<>();
        for (ReportRow row = response.next(); row != null; row = response.next()) {
            rows.add(Journal.text((Row) converter.toExternal(unpacker.unpack(row.copyOfRow(), 0))));
        }
        return rows;
    }
}
