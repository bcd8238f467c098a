package io.github.flinkworkday.simulator;

import java.util.AbstractList;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.Function;
import java.util.function.IntFunction;

/** A list that computes each element when it is asked for, and holds none. */
final class ComputedList<T> extends AbstractList<T> implements RandomAccess {
    private final int size;
    private final IntFunction<T> element;

    ComputedList(int size, IntFunction<T> element) {
        this.size = size;
        this.element = element;
    }

    static <S, T> List<T> mapped(List<S> source, Function<S, T> change) {
        return new ComputedList<>(source.size(), place -> change.apply(source.get(place)));
    }

    @Override
    public T get(int place) {
        return element.apply(Objects.checkIndex(place, size));
    }

    @Override
    public int size() {
        return size;
    }
}
