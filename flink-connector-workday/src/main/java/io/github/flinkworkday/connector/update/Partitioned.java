package io.github.flinkworkday.connector.update;

import org.apache.flink.annotation.Internal;

import java.util.List;
import java.util.stream.Collectors;

/** A report that is a snapshot for each combination of some prompts' values, which fill columns. */
@Internal
public final class Partitioned extends Snapshot {
    private static final long serialVersionUID = 1L;

    public Partitioned(Prompts prompts, boolean keyed) {
        super(prompts, keyed);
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
