package io.github.flinkworkday.benchmarks;

import javax.annotation.Nullable;

import java.nio.file.Path;

/**
 * What a benchmark has to work with.
 *
 * @param home the checkout
 * @param scratch an empty folder, which is deleted afterwards
 * @param scale multiplies the numbers of rows
 * @param postgres a server's HOST:PORT, or null to start one
 */
public record Setting(Path home, Path scratch, double scale, @Nullable String postgres) {
    public long rows(long atFullScale) {
        return Math.max(1, Math.round(atFullScale * scale));
    }
}
