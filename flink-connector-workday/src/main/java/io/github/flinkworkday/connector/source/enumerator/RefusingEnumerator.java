package io.github.flinkworkday.connector.source.enumerator;

import io.github.flinkworkday.connector.source.split.WindowSplit;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SplitEnumerator;

import javax.annotation.Nullable;

import java.util.List;

/**
 * Fails the job when it starts. Flink restores a savepoint while it is still building the job, and
 * an error thrown that early can get lost, which leaves the job running without an enumerator.
 */
@Internal
public final class RefusingEnumerator implements SplitEnumerator<WindowSplit, EnumeratorState> {
    private final RuntimeException refusal;

    public RefusingEnumerator(RuntimeException refusal) {
        this.refusal = refusal;
    }

    @Override
    public void start() {
        throw refusal;
    }

    @Override
    public EnumeratorState snapshotState(long checkpointId) {
        throw refusal;
    }

    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {}

    @Override
    public void addSplitsBack(List<WindowSplit> splits, int reader) {}

    @Override
    public void addReader(int reader) {}

    @Override
    public void close() {}
}
