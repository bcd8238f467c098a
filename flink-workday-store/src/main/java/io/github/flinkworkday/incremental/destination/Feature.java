package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import java.util.Set;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/**
 * What a table can have only in a destination that {@linkplain Destination#features declares} it.
 */
@Internal
public enum Feature {
    CHILD_VIEWS(
            "child-views is for warehouses, and %s is a lake table. Remove that option, and unnest in the engine that reads it."),
    CHANGE_TRACKING(
            "track-changes is for warehouses, and %s is a lake table. Remove that option. scd_type: SCD_TYPE_2 keeps old versions of rows in a lake too.");

    private final String refusal;

    Feature(String refusal) {
        this.refusal = refusal;
    }

    /** Refuses a table that needs a feature which is not among the supported ones. */
    public static void require(Set<Feature> supported, TableName name, TableDefinition table) {
        for (Feature feature : values()) {
            if (feature.isNeededBy(table) && !supported.contains(feature)) {
                throw invalid(feature.refusal, name);
            }
        }
    }

    private boolean isNeededBy(TableDefinition table) {
        return this == CHILD_VIEWS
                ? !table.childViews().isEmpty()
                : table.changesRetention() != null;
    }
}
