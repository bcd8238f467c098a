package io.github.flinkworkday.connector.update;

import org.apache.flink.annotation.Internal;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An unfinished update, as a checkpoint holds it. */
@Internal
public final class UpdateState {
    public final UpdatePlan plan;

    /** The first unit that is in no window yet. */
    public final long frontier;

    public final List<Window> unread;
    public final Map<Window, WindowResult> read;

    public UpdateState(
            UpdatePlan plan, long frontier, List<Window> unread, Map<Window, WindowResult> read) {
        this.plan = plan;
        this.frontier = frontier;
        this.unread = List.copyOf(unread);
        this.read = new LinkedHashMap<>(read);
    }
}
