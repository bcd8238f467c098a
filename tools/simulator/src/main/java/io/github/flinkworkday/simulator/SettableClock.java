package io.github.flinkworkday.simulator;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

/** A clock that stands still until it is set. Thread-safe. */
public final class SettableClock extends Clock {
    private final AtomicReference<Instant> now;
    private final ZoneId zone;

    private SettableClock(AtomicReference<Instant> now, ZoneId zone) {
        this.now = now;
        this.zone = zone;
    }

    public static SettableClock at(Instant now) {
        return new SettableClock(new AtomicReference<>(now), TypedValues.PACIFIC);
    }

    /** A clock at noon, Pacific time, of the given day. */
    public static SettableClock at(LocalDate today) {
        return at(noon(today));
    }

    public void set(Instant moment) {
        now.set(moment);
    }

    /** Sets the clock to noon, Pacific time, of the given day. */
    public void set(LocalDate today) {
        set(noon(today));
    }

    public void advance(Duration by) {
        now.updateAndGet(moment -> moment.plus(by));
    }

    public LocalDate today() {
        return LocalDate.now(this);
    }

    @Override
    public Instant instant() {
        return Objects.requireNonNull(now.get());
    }

    @Override
    public ZoneId getZone() {
        return zone;
    }

    /** A view in another zone, which moves with this clock. */
    @Override
    public SettableClock withZone(ZoneId other) {
        return new SettableClock(now, other);
    }

    private static Instant noon(LocalDate day) {
        return day.atTime(12, 0).atZone(TypedValues.PACIFIC).toInstant();
    }
}
