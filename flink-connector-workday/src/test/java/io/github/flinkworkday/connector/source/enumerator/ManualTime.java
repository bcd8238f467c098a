package io.github.flinkworkday.connector.source.enumerator;

import java.time.Instant;
import java.util.function.Supplier;

/** Time that moves only when a test says so. */
final class ManualTime implements Timekeeper {
    private final Supplier<Instant> calendar;
    private long millis;
    private long alarmMillis;
    private Runnable alarm;

    ManualTime(Supplier<Instant> calendar) {
        this.calendar = calendar;
    }

    boolean hasAlarm() {
        return alarm != null;
    }

    long millisToAlarm() {
        return Math.max(0, alarmMillis - millis);
    }

    /** Moves on, and rings the alarm if it is then due. */
    void pass(long passingMillis) {
        millis += passingMillis;
        if (alarm != null && alarmMillis <= millis) {
            Runnable due = alarm;
            alarm = null;
            due.run();
        }
    }

    @Override
    public Instant now() {
        return calendar.get();
    }

    @Override
    public long millis() {
        return millis;
    }

    @Override
    public void wakeAt(long when, Runnable action) {
        alarmMillis = when;
        alarm = action;
    }

    @Override
    public void close() {
        alarm = null;
    }
}
