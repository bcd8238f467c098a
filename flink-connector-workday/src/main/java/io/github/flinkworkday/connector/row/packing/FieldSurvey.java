package io.github.flinkworkday.connector.row.packing;

import io.github.flinkworkday.connector.error.Unicode;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.row.IdColumns;

import org.apache.flink.annotation.Internal;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** Notes the shape of fields, and keeps none of their values. */
@Internal
public final class FieldSurvey extends Entries.Value implements Entries, Entries.Fields {
    private final FieldTree tree;
    private final AtomicInteger total;
    private final Map<String, FieldSurvey> members = new HashMap<>();
    private final IdColumns idColumns;
    private long entries;

    public FieldSurvey(FieldTree tree) {
        this(tree, IdColumns.NONE);
    }

    public FieldSurvey(FieldTree tree, IdColumns idColumns) {
        this(tree, idColumns, new AtomicInteger());
    }

    private FieldSurvey(FieldTree tree, IdColumns idColumns, AtomicInteger total) {
        this.tree = tree;
        this.idColumns = idColumns;
        this.total = total;
    }

    @Override
    public IdColumns idColumns() {
        return idColumns;
    }

    @Override
    public FieldSurvey field(String name) {
        FieldSurvey member = members.get(name);
        if (member == null) {
            if (total.incrementAndGet() > Limits.FIELDS || name.length() > Limits.NAME_LENGTH) {
                throw Limits.exceeded();
            }
            if (!Unicode.isValid(name)) {
                throw new InvalidText("");
            }
            member = new FieldSurvey(tree.child(name), idColumns, total);
            members.put(name, member);
        }
        return member;
    }

    @Override
    public FieldSurvey beginGroup() {
        tree.markGroup();
        return this;
    }

    @Override
    public Fields beginEntry() {
        entries++;
        return this;
    }

    @Override
    public String describeEntry() {
        return "row " + entries + " of the response";
    }

    @Override
    public void text(byte[] utf8, int offset, int length, boolean joined) {}

    @Override
    public void instance(String descriptor, Map<String, String> ids) {}

    @Override
    public void endGroup() {}

    @Override
    public void endEntry() {}
}
