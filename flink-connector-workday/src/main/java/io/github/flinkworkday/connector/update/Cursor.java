package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.update.expression.Expression;
import io.github.flinkworkday.connector.update.expression.ExpressionContext;
import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** The {@code cursor.*} options, and the range that they give an update. */
@Internal
public final class Cursor implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Expression TODAY = Expression.parse("cursor.end", "current_date()");

    /** What a request calls the cursor's prompts. */
    public static final class PromptNames {
        private final String start;
        @Nullable private final String end;
        @Nullable private final String undated;

        public PromptNames(String start, @Nullable String end, @Nullable String undated) {
            this.start = start;
            this.end = end;
            this.undated = undated;
        }
    }

    public final Timeline timeline;
    public final String startPrompt;
    @Nullable public final String endPrompt;

    /**
     * Asks a query for the rows without a value. A report shows those in every window, or in none.
     */
    @Nullable final String undatedPrompt;

    /**
     * Whether requests reach a unit past both bounds, so that the prompts need not be proved
     * inclusive.
     */
    public final boolean asksWider;

    /** Null for {@code auto}. */
    @Nullable final Duration windowSize;

    private final boolean mayBeExclusive;
    private final Expression start;
    @Nullable private final Expression end;
    private final Duration lookback;

    /**
     * @param mayBeExclusive whether the prompts are known to leave out a bound, or can't be shown
     *     not to
     */
    public Cursor(
            Timeline timeline,
            PromptNames names,
            Expression start,
            @Nullable Expression end,
            Duration lookback,
            @Nullable Duration windowSize,
            boolean mayBeExclusive) {

        this.timeline = timeline;
        this.startPrompt = names.start;
        this.endPrompt = names.end;
        this.undatedPrompt = names.undated;
        this.start = start;
        this.end = end;
        this.lookback = lookback;
        this.windowSize = windowSize;
        this.mayBeExclusive = mayBeExclusive;
        // With date-time prompts, a second more costs nothing.
        this.asksWider = mayBeExclusive || timeline.momentPrompts;
    }

    /** The same cursor, for prompts of another type. */
    Cursor on(Timeline other) {
        return new Cursor(
                other,
                new PromptNames(startPrompt, endPrompt, undatedPrompt),
                start,
                end,
                lookback,
                windowSize,
                mayBeExclusive);
    }

    /** The value of {@code current_offset()}: the mark, less the lookback. */
    @Nullable
    Point offset(Progress progress) {
        if (progress.mark == null) {
            return null;
        }
        long mark = timeline.earliest(progress.mark);
        long offset = timeline.minus(mark, lookback);
        if (progress.firstStart != null) {
            offset = Math.max(offset, Math.min(mark, timeline.earliest(progress.firstStart)));
        }
        return timeline.point(offset);
    }

    /** The values that the next increment covers. */
    Range nextRange(Progress progress, Instant now) {
        ExpressionContext context = new ExpressionContext(now, timeline.zone, offset(progress));
        long first = timeline.earliest(required("start", start, context));
        // A rolling start must not outrun what was read, or an outage would leave a hole.
        Point reached = context.offset != null ? context.offset : progress.firstStart;
        if (reached != null) {
            first = Math.min(first, timeline.earliest(reached));
        }
        return new Range(
                first, timeline.latest(required("end", end == null ? TODAY : end, context)));
    }

    /** The values that a sweep covers, looking back by a duration or, with null, over all. */
    Range sweepRange(Progress progress, Instant now, @Nullable Duration lookingBack) {
        Range next = nextRange(progress, now);
        long first =
                progress.firstStart == null
                        ? next.first
                        : Math.min(next.first, timeline.earliest(progress.firstStart));
        if (lookingBack != null) {
            first = Math.max(first, timeline.minus(timeline.earliest(Point.of(now)), lookingBack));
        }
        return new Range(first, next.last);
    }

    /** Where an update starts once the mark has reached now, if that is earlier. */
    public Optional<Point> startBehindMark(Instant now) {
        long mark = timeline.earliest(Point.of(now));
        long first =
                nextRange(new Progress(timeline.point(mark), null, /* promptsProved= */ true), now)
                        .first;
        return first < mark ? Optional.of(timeline.point(first)) : Optional.empty();
    }

    /** How many units it takes to cover a duration. */
    public long unitsIn(Duration duration) {
        return timeline.unitsIn(duration);
    }

    /** How many units a plan has from its start up to and including a point. */
    public long unitsUpTo(Point point, UpdatePlan plan) {
        return timeline.unitOf(timeline.earliest(point)) - plan.units.first + 1;
    }

    /** Whether the prompts are conditions that are added to a query. */
    public boolean isInQuery() {
        return undatedPrompt != null;
    }

    /**
     * Whether rows dated after a plan's range are loaded too, as nothing holds them back. A query's
     * range is open once it reaches today.
     */
    boolean isOpenEnded(UpdatePlan plan) {
        boolean reachesNow =
                plan.units.last >= timeline.unitOf(timeline.earliest(Point.of(plan.began)));
        return end == null && (endPrompt == null || (isInQuery() && reachesNow));
    }

    public String describePrompts() {
        if (isInQuery()) {
            return "the bounds that are added to its WHERE";
        }
        return endPrompt == null
                ? "the prompt " + startPrompt
                : "the prompts " + startPrompt + " and " + endPrompt;
    }

    public WorkdayException leavesOutABound(String day) {
        return Errors.report(
                "The report has rows dated %s, but returns none when asked for just that day, so %s must leave out a bound. Set 'cursor.prompts' to 'exclusive', or have the report's filter changed to 'greater than or equal to' and 'less than or equal to'.",
                day, describePrompts());
    }

    public WorkdayException filtersAnotherField(String column, String day) {
        return Errors.report(
                "The report has rows whose %s is %s, but returns none of them when asked for the days around it, so %s must filter another field. Make that field the cursor.",
                column, day, describePrompts());
    }

    private static Point required(String bound, Expression expression, ExpressionContext context) {
        Point value = expression.evaluate(context);
        if (value == null) {
            throw Errors.settings(
                            "The cursor's %s, %s, is NULL until there is a mark.",
                            bound, expression)
                    .withRemedy(Remedy.GIVE_FIRST_VALUE);
        }
        return value;
    }
}
