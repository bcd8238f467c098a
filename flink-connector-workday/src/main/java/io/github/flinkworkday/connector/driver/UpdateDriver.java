package io.github.flinkworkday.connector.driver;

import io.github.flinkworkday.connector.budget.Attempts;
import io.github.flinkworkday.connector.budget.TableBudget;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.response.BadRow;
import io.github.flinkworkday.connector.response.BadRows;
import io.github.flinkworkday.connector.response.SchemaCheck;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Update;
import io.github.flinkworkday.connector.update.Window;
import io.github.flinkworkday.connector.update.WindowRequest;
import io.github.flinkworkday.connector.update.WindowResult;
import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

import static java.util.Objects.requireNonNull;

/**
 * Takes one table's updates from request to request. It has no thread and reads no clock.
 *
 * <ol>
 *   <li>{@link #begin} names the update.
 *   <li>Once the time has come that {@link #dueAt} gives, {@link #take} gives a window to ask for.
 *   <li>Each window that was taken comes back once: {@link #read}, {@link #failed} or {@link
 *       #release}d.
 * </ol>
 */
@Internal
public final class UpdateDriver {
    /** For {@link #dueAt}: not until a window comes back. */
    public static final long NEVER = TableBudget.NEVER;

    private final ReportTable table;
    private final Random jitter;
    private final TableBudget budget;
    private final Map<Window, Attempts> attempts = new HashMap<>();

    @Nullable private Update update;
    private FieldTree fields = new FieldTree();
    private BadRows badRows = new BadRows();
    private long requests;

    public UpdateDriver(ReportTable table, Random jitter) {
        this.table = table;
        this.jitter = jitter;
        this.budget = new TableBudget(table.windowsAtOnce(), table.millisBetweenRequests);
    }

    public boolean hasBegun(Update other) {
        return update == other;
    }

    public void begin(Update next) {
        update = next;
        attempts.clear();
        fields = new FieldTree();
        badRows = new BadRows();
        requests = 0;
        if (!table.schedule.followsAnotherJob()) {
            budget.goAlone();
        }
    }

    /** When the next window may be asked for. */
    public long dueAt(Instant now) {
        // The budget comes first, so that no window is cut before it has room: results may change
        // its width.
        long dueAt = budget.dueAt();
        return dueAt != NEVER && update().hasWindow(now) ? dueAt : NEVER;
    }

    /** The window counts as one request at once, which {@link #answered} corrects. */
    public Window take(long nowMillis) {
        budget.sent(nowMillis);
        requests++;
        return update().take();
    }

    public WindowRequest requestFor(Window window) {
        return table.shape.request(update().plan, window);
    }

    /** Only the first read of a whole table is expected to show each of its columns. */
    public SchemaCheck.Evidence evidence() {
        Point mark = update().plan.before.mark;
        boolean isFirst = mark == null || mark.equals(table.schedule.initialOffset);
        return isFirst && !table.schedule.isLimited()
                ? SchemaCheck.Evidence.FIRST_LOAD
                : SchemaCheck.Evidence.LATER_ROWS;
    }

    /** Tells how many requests a window took, before what came of them. */
    public void answered(int requestsMade) {
        requests += requestsMade - 1;
    }

    public void read(Window window, WindowResult result, FieldTree shown, List<BadRow> setAside) {
        attempts.remove(window);
        budget.succeeded();
        update().finish(window, result);
        setAside(setAside);
        fields.addAll(shown);
    }

    /**
     * Returns how long it takes until the window is due again, or nothing if it was halved.
     *
     * @throws WorkdayException if there is to be no other attempt
     */
    public Optional<Duration> failed(Window window, RequestFailure failure, long nowMillis) {
        Attempts tried =
                attempts.computeIfAbsent(
                        window, first -> new Attempts(table.endpoint.retries, jitter));
        boolean surelyTooLarge = failure.reason != RequestFailure.Reason.SERVER_ERROR;
        if (tried.callsForHalving(failure) && update().halve(window, surelyTooLarge)) {
            attempts.remove(window);
            release();
            return Optional.empty();
        }
        String subject = requestFor(window).label + " of " + table.endpoint.address;
        Duration delay;
        try {
            delay = tried.delayAfter(failure, subject, nowMillis);
        } catch (WorkdayException last) {
            throw table.protocol.withOwnRemedy(last);
        }
        update().putBack(window);
        budget.failed(failure.reason, nowMillis + delay.toMillis());
        return Optional.of(delay);
    }

    /** Frees the turn of a window whose reader was lost, or whose update was given up. */
    public void release() {
        budget.released();
    }

    /** Those of the latest update. */
    public long requests() {
        return requests;
    }

    /** Every field that the latest update has met. */
    public FieldTree fields() {
        return fields;
    }

    public UpdateStatus status(boolean complete) {
        return new UpdateStatus(update(), complete, requests, fields, badRows);
    }

    void setAside(List<BadRow> rows) {
        badRows.addAll(rows, table);
    }

    private Update update() {
        return requireNonNull(update, "No update has begun");
    }
}
