package io.github.flinkworkday.pipeline.read;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.pipeline.read.Turns.Member;
import io.github.flinkworkday.pipeline.read.Turns.Turn;

import javax.annotation.Nullable;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/**
 * All requests to one tenant in one round: it makes threads wait for their turn, and keeps the
 * rate.
 */
final class Budget {
    final RequestLimits limits;
    private final Turns turns;

    /** Why the tenant is not asked any more. */
    @Nullable private String outage;

    private long lastSentMillis = Long.MIN_VALUE / 2;

    /**
     * The request that is next to go out. A slow handshake must not let the one after it catch up.
     */
    @Nullable private Turn connecting;

    private int leased;

    Budget(RequestLimits limits, int reports) {
        this.limits = limits;
        this.turns = new Turns(limits.concurrent(), reports);
    }

    /** Why a report is not to be tried, if it is not. */
    synchronized Optional<WorkdayException> refusal(Member member) {
        return member.account
                .refusedFor()
                .map(
                        table ->
                                Errors.of(
                                        WorkdayException.Kind.SIGN_IN,
                                        "Not tried, since Workday refused the same credentials for %s.",
                                        table))
                .or(
                        () ->
                                Optional.ofNullable(outage)
                                        .map(
                                                table ->
                                                        Errors.of(
                                                                WorkdayException.Kind.UNAVAILABLE,
                                                                "Not tried, since the tenant was in maintenance or over its quota for %s. Try again later.",
                                                                table)));
    }

    synchronized void begin(Turn turn) throws InterruptedException {
        turns.await(turn);
        try {
            while (true) {
                refusal(turn.member)
                        .ifPresent(
                                refusal -> {
                                    throw refusal;
                                });
                long now = now();
                OptionalLong askAgainAt = turns.begin(turn, now);
                if (askAgainAt.isEmpty()) {
                    return;
                }
                wait(askAgainAt.getAsLong() == Turns.NEVER ? 0 : askAgainAt.getAsLong() - now);
            }
        } finally {
            turns.giveUp(turn);
            notifyAll();
        }
    }

    synchronized void awaitRate(Turn turn) throws InterruptedException {
        sent(turn);
        while (limits.perMinute() > 0) {
            // Jobs on a cluster use their leases' share of the rate.
            long left =
                    lastSentMillis
                            + limits.millisBetweenRequests()
                                    * limits.concurrent()
                                    / Math.max(1, limits.concurrent() - leased)
                            - now();
            if (connecting == null && left < 0) {
                connecting = turn;
                return;
            }
            wait(connecting == null ? left + 1 : 0);
        }
    }

    synchronized void sent(Turn turn) {
        if (connecting == turn) {
            connecting = null;
            lastSentMillis = now();
            notifyAll();
        }
    }

    synchronized void changeLeased(int requests) {
        leased += requests;
    }

    synchronized void accepted(Member member) {
        member.account.accept();
        notifyAll();
    }

    synchronized void end(Turn turn, @Nullable Exception failure) {
        sent(turn);
        learn(turn.member, failure);
        turns.end(turn, failure instanceof RequestFailure passing ? passing.reason : null);
        notifyAll();
    }

    synchronized void reportEnded(Member member, @Nullable WorkdayException failure) {
        learn(member, failure);
        turns.reportEnded(member);
        notifyAll();
    }

    private void learn(Member member, @Nullable Exception failure) {
        if (failure instanceof WorkdayException refusal
                && refusal.getKind() == WorkdayException.Kind.SIGN_IN) {
            member.account.refuse(member.table);
        } else if (failure instanceof WorkdayException refusal
                && refusal.concernsTenant()
                && outage == null) {
            outage = member.table;
        }
    }

    private static long now() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }
}
