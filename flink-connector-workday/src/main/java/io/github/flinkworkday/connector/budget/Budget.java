package io.github.flinkworkday.connector.budget;

import io.github.flinkworkday.connector.budget.Turns.Member;
import io.github.flinkworkday.connector.budget.Turns.Turn;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.WorkdayException;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * All requests of this process to one tenant: it makes threads wait for their {@link Turns}, and
 * keeps the rate.
 */
@Internal
public final class Budget {
    /** A job on a cluster takes a while to start, so its silence says less. */
    private static final long SILENCE_OF_A_JOB_MILLIS = 20_000;

    public final int concurrent;

    /** 0 for no limit. */
    private final long millisBetweenRequests;

    private final Turns turns;
    private final Map<Object, Account> accounts;

    /** The table for which the tenant was unavailable, after which it is not asked any more. */
    @Nullable private String outage;

    private long lastSentMillis = Long.MIN_VALUE / 2;

    /**
     * The request that is next to go out. A slow handshake must not let the one after it catch up.
     */
    @Nullable private Turn connecting;

    private int leased;

    /**
     * @param earlier the tenant's budget of the round before, whose refused credentials are never
     *     sent again
     */
    public Budget(
            int concurrent, long millisBetweenRequests, int reports, @Nullable Budget earlier) {
        this.concurrent = concurrent;
        this.millisBetweenRequests = millisBetweenRequests;
        this.turns = new Turns(concurrent, reports);
        this.accounts = earlier == null ? new ConcurrentHashMap<>() : earlier.accounts;
    }

    /**
     * @param credentials equal for reports that sign in alike
     */
    public Share join(String table, Object credentials) {
        return new Share(new Member(table, accountOf(credentials)));
    }

    public synchronized boolean hasRefused(Object credentials) {
        return accountOf(credentials).refusedFor().isPresent();
    }

    private Account accountOf(Object credentials) {
        return accounts.computeIfAbsent(credentials, same -> new Account());
    }

    private synchronized void requireWorthTrying(Member member) {
        Optional<String> refusedFor = member.account.refusedFor();
        if (refusedFor.isPresent()) {
            throw Errors.of(
                    WorkdayException.Kind.SIGN_IN,
                    "Not tried, since Workday refused the same credentials for %s.",
                    refusedFor.get());
        }
        if (outage != null) {
            throw Errors.of(
                    WorkdayException.Kind.UNAVAILABLE,
                    "Not tried, since the tenant was in maintenance or over its quota for %s. Try again later.",
                    outage);
        }
    }

    private synchronized void begin(Turn turn, Share share) throws InterruptedException {
        turns.await(turn);
        try {
            while (true) {
                share.requireWorthTrying();
                long now = now();
                OptionalLong askAgainAt = turns.begin(turn, now);
                if (askAgainAt.isEmpty()) {
                    share.askedForRows |= turn.forReport;
                    return;
                }
                wait(askAgainAt.getAsLong() == Turns.NEVER ? 0 : askAgainAt.getAsLong() - now);
            }
        } finally {
            turns.giveUp(turn);
            notifyAll();
        }
    }

    private synchronized void awaitRate(Turn turn) throws InterruptedException {
        sent(turn);
        while (millisBetweenRequests > 0) {
            // Jobs on a cluster use their leases' share of the rate.
            long left = lastSentMillis + millisBetween(Math.max(1, concurrent - leased)) - now();
            if (connecting == null && left < 0) {
                connecting = turn;
                return;
            }
            wait(connecting == null ? left + 1 : 0);
        }
    }

    /** The pace of someone who has so many of the concurrent requests. */
    private long millisBetween(int requests) {
        return millisBetweenRequests * concurrent / requests;
    }

    private synchronized void sent(Turn turn) {
        if (connecting == turn) {
            connecting = null;
            lastSentMillis = now();
            notifyAll();
        }
    }

    private synchronized void changeLeased(int requests) {
        leased += requests;
    }

    private synchronized void accepted(Member member) {
        member.account.accept();
        notifyAll();
    }

    private synchronized void end(Turn turn, @Nullable Exception failure) {
        sent(turn);
        if (failure instanceof WorkdayException) {
            learn(turn.member, (WorkdayException) failure);
        }
        turns.end(
                turn, failure instanceof RequestFailure ? ((RequestFailure) failure).reason : null);
        notifyAll();
    }

    private synchronized void reportEnded(Member member, @Nullable WorkdayException failure) {
        if (failure != null) {
            learn(member, failure);
        }
        turns.reportEnded(member);
        notifyAll();
    }

    private void learn(Member member, WorkdayException failure) {
        if (failure.getKind() == WorkdayException.Kind.SIGN_IN) {
            member.account.refuse(member.table);
        } else if (failure.concernsTenant() && outage == null) {
            outage = member.table;
        }
    }

    private static long now() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    /** One report's way to the budget, from its start to its end. */
    public final class Share implements RequestGate {
        /** For the report's requests from this process. */
        public final UUID gate = RequestGates.add(this);

        private final Member member;
        private volatile boolean askedForRows;
        private volatile boolean turnedAway;

        private Share(Member member) {
            this.member = member;
        }

        /**
         * Fails at once if what is known of the tenant or the account says that this report would
         * too.
         */
        public void requireWorthTrying() {
            try {
                Budget.this.requireWorthTrying(member);
            } catch (WorkdayException e) {
                turnedAway = true;
                throw e;
            }
        }

        /**
         * Whether the report failed for what another one had met, before it had asked for any row.
         */
        public boolean wasNotTried() {
            return turnedAway && !askedForRows;
        }

        /**
         * Waits for up to so many requests at once, for a job on a cluster, where no gate reaches.
         */
        public Lease lease(int requests) throws InterruptedException {
            Turn turn = new Turn(member, /* forReport= */ true, requests, SILENCE_OF_A_JOB_MILLIS);
            begin(turn, this);
            try {
                awaitRate(turn);
            } catch (InterruptedException e) {
                Budget.this.end(turn, null);
                throw e;
            }
            sent(turn);
            changeLeased(turn.size());
            return new Lease(turn);
        }

        public void end(@Nullable WorkdayException failure) {
            RequestGates.remove(gate);
            reportEnded(member, failure);
        }

        @Override
        public int mostAtOnce() {
            return concurrent;
        }

        @Override
        public RequestGate.Pass enter(boolean forReport) throws InterruptedException {
            Turn turn = new Turn(member, forReport, 1, Turns.SILENCE_MILLIS);
            begin(turn, this);
            return new RequestGate.Pass() {
                @Override
                public void beforeSending() throws InterruptedException {
                    awaitRate(turn);
                }

                @Override
                public void sent() {
                    Budget.this.sent(turn);
                }

                @Override
                public void accepted() {
                    Budget.this.accepted(member);
                }

                @Override
                public void leave(@Nullable Exception failure) {
                    Budget.this.end(turn, failure);
                }
            };
        }
    }

    /** A part of the budget that is one job's own until it ends. */
    public final class Lease {
        private final Turn turn;

        private Lease(Turn turn) {
            this.turn = turn;
        }

        public int requests() {
            return turn.size();
        }

        public long millisBetweenRequests() {
            return millisBetween(turn.size());
        }

        /** The job has had an answer, which proves the credentials. */
        public void accepted() {
            Budget.this.accepted(turn.member);
        }

        public void end(@Nullable WorkdayException failure) {
            changeLeased(-turn.size());
            Budget.this.end(turn, failure);
        }
    }
}
