package io.github.flinkworkday.simulator;

import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** The rows of one response, as they were at one moment. Reading it again gives the same bytes. */
final class Snapshot implements Body {
    /** Takes rows in turn, and says whether it wants more. */
    interface Visitor<E extends Exception> {
        boolean visit(ReportRow row) throws E;
    }

    private final Supplier<ReportWriter> writers;
    private final List<ReportRow> held;
    private final GeneratedRows generated;
    private long count = -1;
    private long start;
    private long stride = 1;

    Snapshot(Supplier<ReportWriter> writers, List<ReportRow> held, GeneratedRows generated) {
        this.writers = writers;
        this.held = held;
        this.generated = generated;
    }

    void shuffle(Random random) {
        Collections.shuffle(held, random);
        long size = generated.to() - generated.from();
        if (size > 1) {
            // A stride that shares no factor with the size visits each row once, in flat memory.
            start = random.nextLong(size);
            stride = 1 + random.nextLong(size - 1);
            while (!BigInteger.valueOf(stride)
                    .gcd(BigInteger.valueOf(size))
                    .equals(BigInteger.ONE)) {
                stride++;
            }
        }
    }

    long count() {
        if (count < 0) {
            count = held.size() + generated.count();
        }
        return count;
    }

    /** The rows by their place. Generated ones are computed each time they are asked for. */
    List<ReportRow> rows() {
        long size = generated.to() - generated.from();
        LongUnaryOperator indexAt = place -> generated.from() + (start + place * stride) % size;
        if (generated.visible() == GeneratedRows.ALL) {
            return beforeHeld((int) size, indexAt);
        }
        long[] visible =
                LongStream.range(0, size)
                        .map(indexAt)
                        .filter(index -> generated.visible().test(generated.row().apply(index)))
                        .toArray();
        return beforeHeld(visible.length, place -> visible[(int) place]);
    }

    /** Whether {@link #rows} is known to ascend in each of these columns. */
    boolean ascendsIn(Collection<String> columns) {
        return held.isEmpty()
                && start == 0
                && stride == 1
                && generated.ascendingColumns().containsAll(columns);
    }

    private List<ReportRow> beforeHeld(int generatedRows, LongUnaryOperator indexAt) {
        return new ComputedList<>(
                generatedRows + held.size(),
                place ->
                        place < generatedRows
                                ? generated.row().apply(indexAt.applyAsLong(place))
                                : held.get(place - generatedRows));
    }

    <E extends Exception> void forEach(Visitor<E> visitor) throws E {
        long size = generated.to() - generated.from();
        for (long done = 0, at = start; done < size; done++, at = (at + stride) % size) {
            ReportRow row = generated.row().apply(generated.from() + at);
            if (generated.visible().test(row) && !visitor.visit(row)) {
                return;
            }
        }
        for (ReportRow row : held) {
            if (!visitor.visit(row)) {
                return;
            }
        }
    }

    @Override
    public void writeTo(OutputStream out) throws IOException {
        ReportWriter writer = writers.get();
        writer.begin(count() == 0);
        forEach(
                row -> {
                    writer.row(row);
                    writer.buffer.drainIfFull(out);
                    return true;
                });
        writer.end(count() == 0);
        writer.buffer.drain(out);
    }

    @Override
    public long breakOffset(long afterRows, boolean midRow) throws IOException {
        if (count() == 0) {
            return Body.super.breakOffset(afterRows, midRow);
        }
        long whole =
                Math.min(afterRows < 0 ? count() / 2 : afterRows, midRow ? count() - 1 : count());
        long end = lengthThrough(whole);
        return midRow ? (end + lengthThrough(whole + 1)) / 2 : end;
    }

    private long lengthThrough(long rows) throws IOException {
        ReportWriter writer = writers.get();
        OutputStream nowhere = OutputStream.nullOutputStream();
        writer.begin(false);
        forEach(
                row -> {
                    if (writer.rowsWritten() == rows) {
                        return false;
                    }
                    writer.row(row);
                    writer.buffer.drainIfFull(nowhere);
                    return true;
                });
        return writer.buffer.total();
    }
}
