package io.github.flinkworkday.pipeline.testing;

import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.TableWriter;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

/**
 * A real destination whose writers count each row several times, so that a small table is swept as
 * a large one is.
 */
record Weighted(Object real, int weight) implements InvocationHandler {
    static Destination of(Destination real, int weight) {
        return weight == 1 ? real : new Weighted(real, weight).as(Destination.class);
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        try {
            Object result = method.invoke(real, arguments);
            return switch (method.getName()) {
                case "open" -> new Weighted(result, weight).as(TableWriter.class);
                case "count" -> (Long) result * weight;
                default -> result;
            };
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private <T> T as(Class<T> type) {
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this));
    }
}
