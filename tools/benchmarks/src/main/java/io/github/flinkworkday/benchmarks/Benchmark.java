package io.github.flinkworkday.benchmarks;

import io.github.flinkworkday.benchmarks.result.Figure;

import java.util.List;

/** Measures some work and its baseline, and throws unless both gave the right result. */
public interface Benchmark {
    List<Figure> measure(Setting setting) throws Exception;

    static void requireEqual(String what, Object actual, Object expected) {
        if (!actual.equals(expected)) {
            throw new IllegalStateException(what + ": " + actual + ", but expected " + expected);
        }
    }
}
