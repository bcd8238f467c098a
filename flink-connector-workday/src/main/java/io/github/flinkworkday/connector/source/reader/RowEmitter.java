package io.github.flinkworkday.connector.source.reader;

import io.github.flinkworkday.connector.driver.UpdateStatus;
import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.source.event.UpdateEnd;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;

import java.io.IOException;
import java.io.Serializable;

/** Turns what a reader has into the records of its stream. */
@Internal
public interface RowEmitter<T> extends Serializable {
    void emit(ReportRow row, SourceOutput<T> output) throws Exception;

    /** An {@link UpdateEnd} or {@link UpdateStatus}, after the rows that it speaks of. */
    default void announce(
            SourceEvent event, SourceOutput<T> output, SourceReaderMetricGroup metrics)
            throws IOException {}
}
