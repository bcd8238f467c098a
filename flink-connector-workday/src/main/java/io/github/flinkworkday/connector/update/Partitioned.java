package io.github.flinkworkday.connector.update;

import org.apache.flink.annotation.Internal;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A report that is a snapshot for each combination of some prompts' values, which fill columns. */
@Internal
public final class Partitioned extends Snapshot {
    private static final long serialVersionUID = 1L;

    private final Set<List<String>> skipped;

    public Partitioned(Prompts prompts, boolean keyed) {
        this(prompts, keyed, Set.of());
    }

    private Partitioned(Prompts prompts, boolean keyed, Set<List<String>> skipped) {
        super(prompts, keyed);
        this.skipped = Set.copyOf(skipped);
    }

    /** The same shape, for a query that needs no row of these partitions. One must remain. */
    public Partitioned skipping(Set<List<String>> partitions) {
        return new Partitioned(prompts, keyed, partitions);
    }

    @Override
    public UpdatePlan next(Progress progress, Instant now, Range limits) {
        UpdatePlan all = super.next(progress, now, limits);
        List<List<String>> wanted = new ArrayList<>(all.partitions);
        wanted.removeIf(skipped::contains);
        return skipped.isEmpty() ? all : all.withPartitions(wanted);
    }

    @Override
    public Kind kind() {
        return Kind.PARTITIONED;
    }

    @Override
    public List<String> partitionColumns() {
        return axes.stream().map(axis -> axis.column).collect(Collectors.toList());
    }

    @Override
    public <T> T speaksFor(UpdatePlan plan, StoredRows<T> rows) {
        return rows.inPartitions(partitionColumns(), plan.partitions);
    }

    @Override
    public String describe(UpdatePlan plan) {
        return plan.partitions.size()
                + (plan.partitions.size() == 1 ? " partition" : " partitions");
    }

    @Override
    String subject() {
        return "the rows";
    }
}
