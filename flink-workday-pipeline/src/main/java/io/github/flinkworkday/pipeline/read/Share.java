package io.github.flinkworkday.pipeline.read;

import io.github.flinkworkday.connector.budget.RequestGate;
import io.github.flinkworkday.connector.budget.RequestGates;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.http.Endpoint;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.read.Turns.Member;
import io.github.flinkworkday.pipeline.read.Turns.Turn;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.UUID;
import java.util.function.BiFunction;

/** One report's way to its tenant's budget. */
@Internal
public final class Share {
    /** A job on a cluster takes a while to start, so its silence says less. */
    private static final long SILENCE_OF_A_JOB_MILLIS = 20_000;

    private final PipelineTable table;
    private final Budget budget;
    private final Member member;
    private final UUID gate = RequestGates.add(this::enter);
    private volatile boolean askedForRows;
    private volatile boolean turnedAway;

    Share(PipelineTable table, Budget budget, Account account) {
        this.table = table;
        this.budget = budget;
        this.member = new Member(table.name(), account);
    }

    /** The report's endpoint, for requests from this process. */
    public Endpoint endpoint() {
        return table.options().endpoint().through(gate);
    }

    /** The report, for a job in this process. */
    public ReportTable within(ReportTable report) {
        return report.through(gate);
    }

    /**
     * Runs a job on a cluster, where no gate reaches, with a part of the budget that is its own
     * meanwhile.
     */
    public <T> T leasing(ReportTable report, BiFunction<ReportTable, Runnable, T> job) {
        boolean single = !report.shape.takesWindows() && report.shape.axes.isEmpty();
        Turn turn =
                new Turn(member, true, single ? 1 : report.concurrency, SILENCE_OF_A_JOB_MILLIS);
        try {
            begin(turn);
        } catch (InterruptedException e) {
            throw Failures.explain(e);
        }
        WorkdayException failure = null;
        int leased = 0;
        try {
            budget.awaitRate(turn);
            budget.sent(turn);
            leased = turn.size();
            budget.changeLeased(leased);
            RequestLimits limits = budget.limits;
            return job.apply(
                    report.limitedTo(
                            leased,
                            Math.max(
                                    report.millisBetweenRequests,
                                    limits.millisBetweenRequests() * limits.concurrent() / leased)),
                    () -> budget.accepted(member));
        } catch (InterruptedException | RuntimeException e) {
            failure = Failures.find(e, WorkdayException.class).orElse(null);
            throw Failures.explain(e);
        } finally {
            budget.changeLeased(-leased);
            budget.end(turn, failure);
        }
    }

    /**
     * Fails at once if what is known of the tenant or the account says that this report would too.
     */
    void requireWorthTrying() {
        budget.refusal(member)
                .ifPresent(
                        refusal -> {
                            turnedAway = true;
                            throw refusal;
                        });
    }

    /** Whether the report failed for what another one had met, before it had asked for any row. */
    boolean wasNotTried() {
        return turnedAway && !askedForRows;
    }

    void end(@Nullable Throwable failure) {
        RequestGates.remove(gate);
        budget.reportEnded(
                member,
                failure == null
                        ? null
                        : Failures.find(failure, WorkdayException.class).orElse(null));
    }

    private void begin(Turn turn) throws InterruptedException {
        try {
            budget.begin(turn);
        } catch (WorkdayException e) {
            turnedAway = true;
            throw e;
        }
        askedForRows |= turn.forReport;
    }

    private RequestGate.Pass enter(boolean forReport) throws InterruptedException {
        Turn turn = new Turn(member, forReport, 1, Turns.SILENCE_MILLIS);
        begin(turn);
        return new RequestGate.Pass() {
            @Override
            public void beforeSending() throws InterruptedException {
                budget.awaitRate(turn);
            }

            @Override
            public void sent() {
                budget.sent(turn);
            }

            @Override
            public void accepted() {
                budget.accepted(member);
            }

            @Override
            public void leave(@Nullable Exception failure) {
                budget.end(turn, failure);
            }
        };
    }
}
