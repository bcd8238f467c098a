package io.github.flinkworkday.connector.update.expression;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Instant;
import java.time.ZoneId;

/** What an expression can see. It is fixed when an update begins. */
@Internal
public final class ExpressionContext {
    final Instant now;
    final ZoneId zone;
    @Nullable public final Point offset;

    public ExpressionContext(Instant now, ZoneId zone, @Nullable Point offset) {
        this.now = now;
        this.zone = zone;
        this.offset = offset;
    }
}
