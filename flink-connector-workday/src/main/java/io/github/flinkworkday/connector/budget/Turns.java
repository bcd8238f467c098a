package io.github.flinkworkday.connector.budget;

import io.github.flinkworkday.connector.error.RequestFailure;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;

/**
 * The rules by which a tenant's reports take turns. It neither waits nor reads a clock, and is not
 * safe for several threads: {@link Budget} does both around it.
 */
final class Turns {
    /** Stands for "not until something changes". */
    static final long NEVER = Long.MAX_VALUE;

    /**
     * Workday refuses credentials at once, so a request without an answer for this long has been
     * let in.
     */
    static final long SILENCE_MILLIS = 2000;

    /** One report, from its start to its end. */
    static final class Member {
        final String table;
        final Account account;
        private int underWay;
        private long notBeforeMillis = Long.MIN_VALUE;

        Member(String table, Account account) {
            this.table = table;
            this.account = account;
        }

        void pauseUntil(long millis) {
            notBeforeMillis = Math.max(notBeforeMillis, millis);
        }
    }

    /** A claim to a number of requests at once; more than one only for a job on a cluster. */
    static final class Turn {
        final Member member;
        final boolean forReport;
        private final long silenceMillis;
        private int size;
        private long beganMillis;

        Turn(Member member, boolean forReport, int size, long silenceMillis) {
            this.member = member;
            this.forReport = forReport;
            this.size = size;
            this.silenceMillis = silenceMillis;
        }

        int size() {
            return size;
        }
    }

    private final int mostAtOnce;
    private final List<Turn> waiting = new ArrayList<>();
    private final List<Turn> running = new ArrayList<>();
    private int unfinishedReports;

    /** Halved by a 429, and raised again by each success. */
    private double atOnce;

    /**
     * The report that met maintenance or a 429. It alone asks again, until it gets another answer.
     */
    @Nullable private Member heldUp;

    Turns(int mostAtOnce, int reports) {
        this.mostAtOnce = mostAtOnce;
        this.atOnce = mostAtOnce;
        this.unfinishedReports = reports;
    }

    void await(Turn turn) {
        waiting.add(turn);
    }

    void giveUp(Turn turn) {
        waiting.remove(turn);
    }

    /**
     * Begins the turn if it is due. Otherwise says when to ask again, if nothing changes before.
     */
    OptionalLong begin(Turn turn, long now) {
        if (dueAt(turn) > now) {
            return OptionalLong.of(dueAt(turn));
        }
        // A report proves an account, which an XSD does not. Then the one with the fewest requests
        // goes first.
        Comparator<Turn> order =
                Comparator.<Turn, Boolean>comparing(
                                other -> !other.forReport && !other.member.account.isAccepted())
                        .thenComparingInt(other -> other.member.underWay);
        if (waiting.stream().filter(other -> dueAt(other) <= now).min(order).orElseThrow()
                != turn) {
            return OptionalLong.of(NEVER);
        }
        start(turn, now);
        return OptionalLong.empty();
    }

    /** Begins a turn that is due, ahead of any other. */
    void start(Turn turn, long now) {
        waiting.remove(turn);
        turn.size = Math.min(turn.size, room(turn.member));
        running.add(turn);
        turn.beganMillis = now;
        turn.member.underWay += turn.size;
        turn.member.account.trialBegan(now);
    }

    /** Ends a turn whose answer is unknown, and so teaches nothing. */
    void release(Turn turn) {
        running.remove(turn);
        turn.member.underWay -= turn.size;
        turn.member.account.trialEnded(turn.beganMillis);
    }

    /**
     * @param reason why the request gave nothing, if time may mend that
     */
    void end(Turn turn, @Nullable RequestFailure.Reason reason) {
        release(turn);
        if (reason == RequestFailure.Reason.THROTTLED) {
            atOnce = Math.max(1, atOnce / 2);
        } else if (reason == null) {
            atOnce = Math.min(mostAtOnce, atOnce + 1 / atOnce);
        }
        if (reason == RequestFailure.Reason.THROTTLED
                || reason == RequestFailure.Reason.MAINTENANCE) {
            heldUp = heldUp == null ? turn.member : heldUp;
        } else if (heldUp == turn.member) {
            heldUp = null;
        }
    }

    /**
     * @param member null for a report that ends without having started
     */
    void reportEnded(@Nullable Member member) {
        unfinishedReports--;
        heldUp = heldUp == member ? null : heldUp;
    }

    long dueAt(Turn turn) {
        if (room(turn.member) < 1) {
            return NEVER;
        }
        long tenantAnswersAt =
                heldUp == null || heldUp == turn.member ? Long.MIN_VALUE : heldUpIsSilentAt();
        long accountAllowsAt = turn.member.account.nextTrialAt(turn.silenceMillis);
        return Math.max(turn.member.notBeforeMillis, Math.max(tenantAnswersAt, accountAllowsAt));
    }

    /**
     * While others are unfinished a report gets half at most, so that a silent one can't stop them.
     */
    private int room(Member member) {
        int own = unfinishedReports > 1 ? Math.max(1, (int) atOnce / 2) : mostAtOnce;
        return Math.min(
                own - member.underWay, (int) atOnce - running.stream().mapToInt(Turn::size).sum());
    }

    /**
     * When the report that was held up has been running for long enough to show that the tenant
     * answers.
     */
    private long heldUpIsSilentAt() {
        return running.stream()
                .filter(turn -> turn.member == heldUp)
                .mapToLong(turn -> turn.beganMillis + turn.silenceMillis)
                .max()
                .orElse(NEVER);
    }
}
