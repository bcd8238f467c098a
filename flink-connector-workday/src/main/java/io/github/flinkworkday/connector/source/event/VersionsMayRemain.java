package io.github.flinkworkday.connector.source.event;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceEvent;

/**
 * From the keyed step: a sweep has deleted keys of a report that keeps several versions of one. An
 * older version may lie at any date.
 */
@Internal
public final class VersionsMayRemain implements SourceEvent {
    private static final long serialVersionUID = 1L;
}
