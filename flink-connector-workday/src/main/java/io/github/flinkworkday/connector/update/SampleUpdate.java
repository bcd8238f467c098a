package io.github.flinkworkday.connector.update;

import org.apache.flink.annotation.Internal;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * An update that is one window for each partition. It proves nothing about the prompts, and leaves
 * it to the caller to ask for less.
 */
@Internal
public final class SampleUpdate extends Update {
    private final boolean mayAskForLess;

    public SampleUpdate(Shape shape, UpdatePlan plan, boolean mayAskForLess) {
        super(0, shape, new WindowSizer(shape, 1), wholeWindows(plan));
        this.mayAskForLess = mayAskForLess;
    }

    @Override
    public boolean hasWindow(Instant now) {
        return windowsWaiting() > 0;
    }

    @Override
    public boolean halve(Window window, boolean certain) {
        return mayAskForLess;
    }

    @Override
    void judge(Window window, WindowResult result) {}

    private static UpdateState wholeWindows(UpdatePlan plan) {
        Progress proved =
                new Progress(plan.before.mark, plan.before.firstStart, /* promptsProved= */ true);
        List<Window> windows =
                plan.partitions.stream()
                        .map(partition -> new Window(Window.Purpose.ROWS, plan.units, partition))
                        .collect(Collectors.toList());
        return new UpdateState(
                plan.part(0, plan.length(), proved),
                plan.units.last + 1,
                plan.isEmpty() ? List.of() : windows,
                Map.of());
    }
}
