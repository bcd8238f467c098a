package io.github.flinkworkday.simulator;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The requests to one endpoint, in order of arrival. */
final class RequestLog {
    private final List<Request> requests = new ArrayList<>();

    synchronized Request add(
            Instant time, Incoming incoming, Map<String, List<String>> parameters) {
        Request request = Request.arrived(requests.size() + 1, time, incoming, parameters);
        requests.add(request);
        notifyAll();
        return request;
    }

    /** Updates an entry, unless the log was cleared meanwhile. */
    synchronized Request replace(Request old, Request updated) {
        int index = old.number() - 1;
        if (index < requests.size() && requests.get(index) == old) {
            requests.set(index, updated);
            notifyAll();
        }
        return updated;
    }

    synchronized List<Request> all() {
        return List.copyOf(requests);
    }

    synchronized void clear() {
        requests.clear();
    }

    synchronized Request await(int number, boolean finished, Duration timeout) {
        if (number < 1) {
            throw new IllegalArgumentException("Requests are counted from 1.");
        }
        Waiting.until(
                this,
                () ->
                        requests.size() >= number
                                && (!finished || requests.get(number - 1).finished()),
                timeout,
                () ->
                        "request "
                                + number
                                + " has not "
                                + (finished ? "been answered" : "arrived")
                                + ". The log has "
                                + requests.size()
                                + ".");
        return requests.get(number - 1);
    }
}
