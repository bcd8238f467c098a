package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.row.FilledFields;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.upsert.Metadata;
import io.github.flinkworkday.connector.upsert.OutputRows;

import org.apache.flink.metrics.groups.CacheMetricGroup;
import org.apache.flink.table.connector.source.lookup.cache.LookupCache;
import org.apache.flink.table.connector.source.lookup.cache.trigger.CacheReloadTrigger;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.types.RowKind;

import javax.annotation.Nullable;

import java.time.Clock;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

import static java.util.Objects.requireNonNull;

/**
 * All rows of a table, for the subtasks of a lookup join that share a process. A reload replaces
 * them at once, and only if it was whole and lost no more than the guard allows.
 *
 * <p>Flink's own full cache is not used, since each of its loads is blind to the one before.
 */
final class ReportCache implements LookupCache {
    private static final long serialVersionUID = 1L;

    /** Flink shares caches that serialize alike, which those of two jobs must not. */
    private final UUID identity = UUID.randomUUID();

    private final String name;
    private final ReportTable table;
    private final Clock calendar;

    private final OutputRows output;
    private final RowData.FieldGetter[] joinColumns;
    private final CacheReloadTrigger trigger;

    @Nullable private transient CountDownLatch firstLoad;
    @Nullable private transient volatile CachedRows rows;
    @Nullable private transient volatile RuntimeException failure;

    ReportCache(
            DeclaredTable definition,
            ReportTable table,
            List<String> columns,
            List<Metadata> metadata,
            RowData.FieldGetter[] joinColumns) {
        this.name = definition.name;
        this.table = table;
        this.calendar = definition.calendar;

        this.output = new OutputRows(table, columns, metadata, RowKind.INSERT);
        this.joinColumns = joinColumns.clone();
        this.trigger = definition.reloads.newTrigger();
    }

    /** Each subtask calls this, and goes on when there are rows. */
    @Override
    public synchronized void open(CacheMetricGroup metrics) {
        metrics.numCachedRecordsGauge(this::size);
        try {
            if (firstLoad == null) {
                firstLoad = new CountDownLatch(1);
                trigger.open(new Reloading(firstLoad));
            } else if (failure != null && !needsAPerson()) {
                // A subtask has restarted because of that failure, while others kept the cache.
                reload();
            }
            firstLoad.await();
        } catch (Exception e) {
            throw new IllegalStateException("The first load of " + name + " was given up.", e);
        }
        current();
    }

    @Override
    public Collection<RowData> getIfPresent(RowData key) {
        return current().matching((GenericRowData) key);
    }

    @Override
    public Collection<RowData> put(RowData key, Collection<RowData> value) {
        throw new UnsupportedOperationException("Only a reload changes " + this);
    }

    @Override
    public void invalidate(RowData key) {
        throw new UnsupportedOperationException("Only a reload changes " + this);
    }

    @Override
    public long size() {
        CachedRows loaded = rows;
        return loaded == null ? 0 : loaded.size();
    }

    @Override
    public void close() throws Exception {
        trigger.close();
    }

    @Override
    public String toString() {
        return "the cache " + identity + " of " + name;
    }

    /** Flink wants a function for the keys that a cache lacks. This cache answers for all. */
    LookupFunction asFunction() {
        return new Lookup(this);
    }

    private CachedRows current() {
        RuntimeException failed = failure;
        if (failed != null) {
            throw failed instanceof WorkdayException
                    ? Errors.failingJob((WorkdayException) failed)
                    : failed;
        }
        return requireNonNull(rows);
    }

    private void reload() {
        try {
            Map<String, ReportRow> read = WholeUpdate.rowsByKey(table, calendar);
            CachedRows loaded;
            // A restarting subtask may load beside the trigger.
            synchronized (output) {
                loaded =
                        new CachedRows(
                                read, new FilledFields(table.layout.type), output, joinColumns);
            }
            CachedRows before = rows;
            if (before != null && table.maxDeleteShare < 1) {
                loaded.refuseMassLossSince(before, name, table.maxDeleteShare);
            }
            rows = loaded;
            failure = null;
        } catch (RuntimeException e) {
            failure = e;
        } catch (OutOfMemoryError e) {
            // The trigger's thread would swallow it, and leave the join on old rows.
            failure =
                    Errors.settings(
                            "A lookup join keeps all of %s in memory, and that is too small. Give the TaskManagers more heap, or use a regular join.",
                            name);
        }
    }

    /** Reloads in the trigger's thread, which closing interrupts. */
    private final class Reloading implements CacheReloadTrigger.Context {
        private final CountDownLatch loaded;

        Reloading(CountDownLatch loaded) {
            this.loaded = loaded;
        }

        @Override
        public long currentProcessingTime() {
            return System.currentTimeMillis();
        }

        @Override
        public long currentWatermark() {
            return Long.MIN_VALUE;
        }

        @Override
        public CompletableFuture<Void> triggerReload() {
            try {
                // A wrong password is sent once, however long the job takes to notice.
                if (!needsAPerson()) {
                    reload();
                }
            } finally {
                loaded.countDown();
            }
            return CompletableFuture.completedFuture(null);
        }
    }

    private boolean needsAPerson() {
        RuntimeException failed = failure;
        return failed instanceof WorkdayException
                && ((WorkdayException) failed).getKind() != WorkdayException.Kind.UNAVAILABLE;
    }

    public static final class Lookup extends LookupFunction {
        private static final long serialVersionUID = 1L;

        private final ReportCache cache;

        Lookup(ReportCache cache) {
            this.cache = cache;
        }

        @Override
        public Collection<RowData> lookup(RowData key) {
            return cache.getIfPresent(key);
        }
    }
}
