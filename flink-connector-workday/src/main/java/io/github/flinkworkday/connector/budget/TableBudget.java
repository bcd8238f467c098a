package io.github.flinkworkday.connector.budget;

import io.github.flinkworkday.connector.budget.Turns.Member;
import io.github.flinkworkday.connector.budget.Turns.Turn;
import io.github.flinkworkday.connector.error.RequestFailure;

import org.apache.flink.annotation.Internal;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The {@link Turns} of a budget with one member, for a caller who neither waits nor shares. A
 * failure of one request slows them all.
 */
@Internal
public final class TableBudget {
    /** For {@link #dueAt}: not until a request ends. */
    public static final long NEVER = Turns.NEVER;

    private final Turns turns;
    private final Member member = new Member("", new Account());
    private final long millisBetweenRequests;
    private final Deque<Turn> underWay = new ArrayDeque<>();

    public TableBudget(int concurrent, long millisBetweenRequests) {
        this.turns = new Turns(concurrent, 1);
        this.millisBetweenRequests = millisBetweenRequests;
        member.account.accept();
    }

    /** When the next request may be sent. */
    public long dueAt() {
        return turns.dueAt(newTurn());
    }

    /** Until a request succeeds, so that a wrong password is sent once and locks no account. */
    public void goAlone() {
        member.account.doubt();
    }

    public void sent(long nowMillis) {
        Turn turn = newTurn();
        turns.start(turn, nowMillis);
        underWay.add(turn);
        member.pauseUntil(nowMillis + millisBetweenRequests);
    }

    public void succeeded() {
        member.account.accept();
        turns.end(underWay.remove(), null);
    }

    public void failed(RequestFailure.Reason reason, long retryAtMillis) {
        turns.end(underWay.remove(), reason);
        member.pauseUntil(retryAtMillis);
        if (reason == RequestFailure.Reason.MAINTENANCE) {
            goAlone();
        }
    }

    /** A request ended in a way that says nothing about the tenant. */
    public void released() {
        turns.release(underWay.remove());
    }

    /** No other report waits, so silence need not count as a welcome. */
    private Turn newTurn() {
        return new Turn(member, /* forReport= */ true, 1, Turns.NEVER);
    }
}
