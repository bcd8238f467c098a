package io.github.flinkworkday.pipeline;

import io.github.flinkworkday.pipeline.error.ExplainedException;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

/** Hears what happens to each table, as it happens. It may be called from several threads. */
@Internal
public interface Listener {
    /** A round over so many tables begins. */
    void began(int tables);

    void started(String table);

    void notice(String table, String text);

    void warning(String table, String text);

    /** How far a read has come; the share is between 0 and 1. */
    void progress(String table, double share, long windows, long rows);

    /** Work on the table is over. */
    void ended(String table, @Nullable ExplainedException failure);
}
