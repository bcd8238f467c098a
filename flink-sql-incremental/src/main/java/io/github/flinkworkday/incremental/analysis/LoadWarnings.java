package io.github.flinkworkday.incremental.analysis;

import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.job.SourceOffsets;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.util.TimeUtils;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import javax.annotation.Nullable;

import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** What a person should know about a load that runs all the same. */
@Internal
public final class LoadWarnings {
    private static final Logger LOG = LoggerFactory.getLogger(LoadWarnings.class);

    /**
     * What makes one row of several, or several of one. Quoted text is matched too, to be passed
     * over.
     */
    private static final Pattern REGROUPS =
            Pattern.compile(
                    "'[^']*+'|`[^`]*+`|\"[^\"]*+\"|DISTINCT FROM|\\b(GROUP BY|(?i:UNNEST)|DISTINCT|OVER)\\b");

    private LoadWarnings() {}

    /** Of a definition whose table can come to differ from its source. */
    public static void ofStaleness(
            LoadDefinition load, Sources sources, @Nullable LogicalType cursorType) {
        if (load.isSnapshot() || !load.group.isEmpty() || load.write == WriteMode.INSERT_NEW) {
            return;
        }
        for (TableName view : sources.readThrough(load.inputs())) {
            REGROUPS.matcher(sources.queryOf(view).or(() -> sources.ownQueryOf(view)).orElse(""))
                    .results()
                    .map(found -> found.group(1))
                    .filter(Objects::nonNull)
                    .findFirst()
                    .ifPresent(
                            construct ->
                                    LOG.warn(
                                            "{} can go stale: the view {} has {}, and a cursor sees only the rows that arrive, not those that leave. Set 'load.group', with 'load.changes' if rows are deleted or move; or remove 'load.cursor', to load it as a snapshot.",
                                            load.table,
                                            view,
                                            construct.equals("OVER")
                                                    ? "a window function"
                                                    : construct));
        }
        if (load.key.isEmpty() && cursorType != null && cursorType.is(LogicalTypeRoot.DATE)) {
            LOG.warn(
                    "{} can miss rows: its cursor is a DATE and it has no key, so it cannot read the day of its mark again. Give it a primary key, or set 'load.group' to the date's column.",
                    load.table);
        }
    }

    public static void ofChangedLogic(LoadDefinition load, List<String> parts) {
        if (!parts.isEmpty()) {
            LOG.warn(
                    "The logic of {} has changed since it was filled ({}), and only rows that are loaded from now on follow it. Run CALL sys.run_load(table_name => '{}', full_refresh => true), or reset its log.",
                    load.table,
                    String.join(", ", parts),
                    load.table);
        }
    }

    public static void ofEmptiedTable(LoadDefinition load) {
        LOG.warn(
                "{} was emptied since its last load, which this one goes on from, so the earlier rows stay missing. To load them again, reset its log with TRUNCATE TABLE {} and run the load{}.",
                load.table,
                load.table.log(),
                load.key.isEmpty() ? " as a full refresh" : "");
    }

    /** The load drops what lies below its own bound, however far back the source has read. */
    public static void ofLookbacks(LoadDefinition load, Sources sources) {
        for (TableName table : sources.readBy(load)) {
            String lookback =
                    sources.find(table)
                            .map(found -> found.getOptions().get(SourceOffsets.LOOKBACK))
                            .orElse(null);
            if (lookback != null && !covers(load.lookback, lookback)) {
                LOG.warn(
                        "'{}' of {} has no effect on the load of {}, which takes only the rows after its own mark. Set 'load.lookback' of {} to '{}'{}.",
                        SourceOffsets.LOOKBACK,
                        table,
                        load.table,
                        load.table,
                        lookback,
                        load.key.isEmpty() ? ", which needs a primary key" : "");
            }
        }
    }

    private static boolean covers(@Nullable String own, String sources) {
        try {
            return TimeUtils.parseDuration(own == null ? "0" : own)
                            .compareTo(TimeUtils.parseDuration(sources))
                    >= 0;
        } catch (IllegalArgumentException notADuration) {
            return own != null;
        }
    }
}
