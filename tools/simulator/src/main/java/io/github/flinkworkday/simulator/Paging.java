package io.github.flinkworkday.simulator;

import java.util.List;

/** The part of a list that a request to WQL asks for. */
record Paging(int offset, int limit) {
    private static final int DEFAULT_LIMIT = 20;

    static Paging of(Incoming request, int largestLimit) {
        int limit = number(request, "limit", DEFAULT_LIMIT);
        if (limit < 1 || limit > largestLimit) {
            throw Refusal.invalidQuery("The limit must be between 1 and " + largestLimit + ".");
        }
        return new Paging(number(request, "offset", 0), limit);
    }

    private static int number(Incoming request, String name, int absent) {
        List<String> given = request.parameters().get(name);
        if (given == null) {
            return absent;
        }
        if (given.size() > 1 || !given.get(0).matches("\\d{1,9}")) {
            throw Refusal.invalidQuery("The " + name + " must be one whole number.");
        }
        return Integer.parseInt(given.get(0));
    }

    Paging atMost(int rows) {
        return new Paging(offset, Math.min(limit, rows));
    }

    <T> List<T> cut(List<T> all) {
        return all.subList(Math.min(offset, all.size()), Math.min(offset + limit, all.size()));
    }
}
