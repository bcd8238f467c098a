package io.github.flinkworkday.connector.budget;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What is known of one set of credentials. Until Workday has accepted them they are sent with one
 * request at a time, since a few refusals lock the account.
 */
final class Account {
    private boolean accepted;
    @Nullable private String refusedFor;

    /** When each request that is still unanswered was let through, oldest first. */
    private final List<Long> trialsSince = new ArrayList<>();

    /**
     * When the next request may go. Workday refuses credentials before it runs a report, so silence
     * speaks for them: after each spell of it, twice as many may be under way. Otherwise one report
     * that never answers would hold up all others.
     */
    long nextTrialAt(long spellMillis) {
        if (accepted || trialsSince.isEmpty()) {
            return Long.MIN_VALUE;
        }
        int spells = Integer.SIZE - Integer.numberOfLeadingZeros(trialsSince.size());
        return spellMillis == Turns.NEVER ? Turns.NEVER : trialsSince.get(0) + spellMillis * spells;
    }

    void trialBegan(long millis) {
        trialsSince.add(millis);
    }

    void trialEnded(long beganMillis) {
        trialsSince.remove(Long.valueOf(beganMillis));
    }

    boolean isAccepted() {
        return accepted;
    }

    void accept() {
        accepted = true;
    }

    void doubt() {
        accepted = false;
    }

    void refuse(String table) {
        refusedFor = refusedFor == null ? table : refusedFor;
    }

    /** The table whose request was refused, if one was. */
    Optional<String> refusedFor() {
        return Optional.ofNullable(refusedFor);
    }
}
