package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.update.SweepScope;

import javax.annotation.Nullable;

import java.nio.ByteBuffer;
import java.util.OptionalLong;
import java.util.function.Predicate;

import static java.util.Objects.requireNonNull;

/** What is known of one key, and the rules for which of its versions wins. */
final class KeyState {
    private static final byte VERSION = 1;

    /** The earliest update that loaded the key, which need not be the first to arrive. */
    private long createdIn;

    private ReportRow winner;

    /**
     * A lesser version that was read after the winner. It wins if a read that shows it covers the
     * winner, and lacks it.
     */
    @Nullable private ReportRow correction;

    private long seenIn;

    /**
     * Which start of the operator last emitted the winner. After a restart the sink may differ from
     * state, so the winner is emitted again.
     */
    private long emittedBy;

    KeyState(ReportRow first, long run) {
        this(first.update(), first, null, first.update(), run);
    }

    private KeyState(
            long createdIn,
            ReportRow winner,
            @Nullable ReportRow correction,
            long seenIn,
            long emittedBy) {
        this.createdIn = createdIn;
        this.winner = winner;
        this.correction = correction;
        this.seenIn = seenIn;
        this.emittedBy = emittedBy;
    }

    /**
     * Takes in a version, and returns whether the winner must be emitted. Rows of one update can
     * overtake those of the one before, so nothing here rests on the order of arrival.
     */
    boolean offer(ReportRow row, long run) {
        markSeenIn(row.update());
        if (row.kind() == ReportRow.Kind.WAITING) {
            return false;
        }
        createdIn = Math.min(createdIn, row.update());
        int order = row.compareSequence(winner);
        boolean changed = false;
        if (order >= 0 && !isOutdated(row, order)) {
            changed = !row.hasSameValues(winner);
            winner = row;
            if (correction != null
                    && (correction.update() <= row.update() || !wouldHaveShown(correction, row))) {
                correction = null;
            }
        } else if (order < 0 && row.update() > winner.update() && isBetterCorrection(row)) {
            correction = row;
        }
        // While a correction is pending, repeating the old winner would only make the sink flap.
        // One that was stored under other columns may lack values, so it waits to be read again.
        boolean owedToSink =
                emittedBy != run && awaitedUpdate().isEmpty() && winner.layout() == row.layout();
        return emits(changed || owedToSink, run);
    }

    /**
     * A row that is edited between two requests is at two dates too, but neither in one response
     * nor by turns.
     */
    boolean isProvedToHaveVersionsBy(ReportRow row) {
        if (row.cursor() != winner.cursor()) {
            return row.fetchedAtMillis() == winner.fetchedAtMillis()
                    && row.window().equals(winner.window());
        }
        return correction != null
                && correction.cursor() != row.cursor()
                && correction.update() <= row.update();
    }

    void markSeenIn(long update) {
        seenIn = Math.max(seenIn, update);
    }

    /** The update at whose end {@link #settle} must be called, if any. */
    OptionalLong awaitedUpdate() {
        return correction != null && challengesWinner(correction)
                ? OptionalLong.of(correction.update())
                : OptionalLong.empty();
    }

    /** Returns whether the winner must be emitted, now that the update is complete. */
    boolean settle(long update, long run) {
        return awaitedUpdate().orElse(Long.MAX_VALUE) <= update && correct(run);
    }

    /**
     * The same for a sweep, which may have covered the winner in one update and shown the
     * correction in another.
     */
    boolean settle(SweepScope sweep, long run) {
        return correction != null
                && correction.update() >= sweep.firstUpdate
                && winner.update() < sweep.firstUpdate
                && sweep.covers(winner.cursor())
                && correct(run);
    }

    /** Gives up a pending correction that meets the condition. */
    void dropCorrectionIf(Predicate<ReportRow> condition) {
        if (correction != null && condition.test(correction)) {
            correction = null;
        }
    }

    ReportRow winner() {
        return winner;
    }

    /** Whether this is the winner's version again, first read since a restore. */
    boolean isReadAgainAfterRestore(ReportRow row, long run) {
        return emittedBy != run && row.compareSequence(winner) == 0;
    }

    boolean existedBefore(long update) {
        return createdIn < update;
    }

    boolean isMissingFrom(SweepScope sweep) {
        return seenIn < sweep.firstUpdate && sweep.covers(winner.cursor());
    }

    byte[] toBytes() {
        byte[] pending = correction == null ? new byte[0] : correction.bytes;
        return ByteBuffer.allocate(
                        1 + 3 * Long.BYTES + Integer.BYTES + winner.bytes.length + pending.length)
                .put(VERSION)
                .putLong(createdIn)
                .putLong(seenIn)
                .putLong(emittedBy)
                .putInt(winner.bytes.length)
                .put(winner.bytes)
                .put(pending)
                .array();
    }

    static KeyState fromBytes(byte[] bytes) {
        Errors.requireFormatVersion("keys", bytes, VERSION);
        ByteBuffer in = ByteBuffer.wrap(bytes).position(1);
        long createdIn = in.getLong();
        long seenIn = in.getLong();
        long emittedBy = in.getLong();
        ReportRow winner = readRow(in, in.getInt());
        return new KeyState(
                createdIn,
                winner,
                in.hasRemaining() ? readRow(in, in.remaining()) : null,
                seenIn,
                emittedBy);
    }

    private boolean emits(boolean emit, long run) {
        if (emit) {
            emittedBy = run;
        }
        return emit;
    }

    private boolean correct(long run) {
        winner = requireNonNull(correction);
        correction = null;
        return emits(true, run);
    }

    /**
     * For a version that is no less than the winner: whether the winner's later read has shown it
     * to be gone or edited.
     */
    private boolean isOutdated(ReportRow row, int order) {
        if (row.update() != winner.update()) {
            return row.update() < winner.update() && (order == 0 || wouldHaveShown(winner, row));
        }
        return order == 0 && row.fetchedAtMillis() < winner.fetchedAtMillis();
    }

    private boolean isBetterCorrection(ReportRow row) {
        if (correction == null) {
            return true;
        }
        if (challengesWinner(row) != challengesWinner(correction)) {
            return challengesWinner(row);
        }
        return row.update() == correction.update()
                ? row.compareSequence(correction) >= 0
                : row.update() > correction.update();
    }

    /**
     * Whether the end of a lesser version's update decides. A later row that has lost its sequence
     * value could never win otherwise.
     */
    private boolean challengesWinner(ReportRow row) {
        return wouldHaveShown(row, winner)
                || (row.lostSequenceColumn(winner) >= 0 && row.cursor() >= winner.cursor());
    }

    /** Whether the update that read one row would have shown the other, had it still been there. */
    private static boolean wouldHaveShown(ReportRow row, ReportRow other) {
        return row.covered().contains(other.cursor());
    }

    private static ReportRow readRow(ByteBuffer in, int length) {
        byte[] row = new byte[length];
        in.get(row);
        return new ReportRow(row);
    }
}
