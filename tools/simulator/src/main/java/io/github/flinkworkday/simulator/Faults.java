package io.github.flinkworkday.simulator;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The script of which requests go wrong. A request meets the first rule that matches, and rules for
 * a number of requests come before lasting ones. Thread-safe.
 */
public final class Faults {
    private final List<Rule> counted = new ArrayList<>();
    private final List<Rule> lasting = new ArrayList<>();
    private volatile long releases;
    private int stalled;

    Faults() {}

    /** The next requests meet these faults, one each. */
    public synchronized Faults next(Fault... faults) {
        List.of(faults).forEach(fault -> next(1, fault));
        return this;
    }

    public Faults next(int requests, Fault fault) {
        return when(request -> true, requests, fault);
    }

    /** The next requests that match meet the fault. */
    public synchronized Faults when(Predicate<Request> which, int requests, Fault fault) {
        if (requests < 0) {
            throw new IllegalArgumentException("The number of requests can't be " + requests + ".");
        }
        if (requests > 0) {
            counted.add(new Rule(which, () -> fault, requests));
        }
        return this;
    }

    /** Every request that matches meets the fault, until {@link #clear}. */
    public synchronized Faults when(Predicate<Request> which, Fault fault) {
        lasting.add(new Rule(which, () -> fault, Long.MAX_VALUE));
        return this;
    }

    public Faults always(Fault fault) {
        return when(request -> true, fault);
    }

    /**
     * A share of requests, from 0 to 1, meets one of the faults, or else one of {@link
     * Fault#transientFaults}.
     */
    public synchronized Faults share(double share, long seed, Fault... faults) {
        if (!(share >= 0 && share <= 1)) {
            throw new IllegalArgumentException("A share is between 0 and 1, not " + share + ".");
        }
        List<Fault> choices = faults.length == 0 ? Fault.transientFaults() : List.of(faults);
        SplittableRandom random = new SplittableRandom(seed);
        lasting.add(
                new Rule(
                        request -> random.nextDouble() < share,
                        () -> choices.get(random.nextInt(choices.size())),
                        Long.MAX_VALUE));
        return this;
    }

    /** Forgets all rules. Responses that are stalled stay so. */
    public synchronized Faults clear() {
        counted.clear();
        lasting.clear();
        return this;
    }

    /** Waits up to a minute until this many responses are stalled at once. */
    public synchronized Faults awaitStalled(int responses) {
        Waiting.until(
                this,
                () -> stalled >= responses,
                Waiting.DEFAULT_TIMEOUT,
                () -> stalled + " responses are stalled, not " + responses + ".");
        return this;
    }

    /** Lets the responses that are stalled now go on. Call {@link #awaitStalled} first. */
    public synchronized Faults release() {
        releases++;
        stalled = 0;
        return this;
    }

    synchronized Fault pick(Request request) {
        for (List<Rule> rules : List.of(counted, lasting)) {
            for (Rule rule : rules) {
                if (rule.which.test(request)) {
                    if (--rule.remaining == 0) {
                        rules.remove(rule);
                    }
                    return rule.fault.get();
                }
            }
        }
        return Fault.none();
    }

    void stall(Connection connection) throws IOException {
        long releasesBefore;
        synchronized (this) {
            releasesBefore = releases;
            stalled++;
            notifyAll();
        }
        try {
            connection.pauseUntil(() -> releases != releasesBefore);
        } finally {
            synchronized (this) {
                if (releases == releasesBefore) {
                    stalled--;
                }
            }
        }
    }

    private static final class Rule {
        final Predicate<Request> which;
        final Supplier<Fault> fault;
        long remaining;

        Rule(Predicate<Request> which, Supplier<Fault> fault, long remaining) {
            this.which = which;
            this.fault = fault;
            this.remaining = remaining;
        }
    }
}
