package io.github.flinkworkday.simulator;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** The course of each request to one endpoint: log, hooks, scripted fault, answer. */
final class Endpoint {
    /** Gives the answer when no fault replaces it. */
    interface Service {
        Reply answer() throws IOException;
    }

    final RequestLog log = new RequestLog();
    final Faults faults = new Faults();
    final List<Consumer<Request>> beforeHooks = new CopyOnWriteArrayList<>();
    final List<Consumer<Request>> afterHooks = new CopyOnWriteArrayList<>();
    private final Consumer<Throwable> onFailure;

    Endpoint(Consumer<Throwable> onFailure) {
        this.onFailure = onFailure;
    }

    /** Answers a logged request, and says whether the connection can take another. */
    boolean serve(
            Incoming incoming,
            Request arrived,
            Connection connection,
            boolean gzip,
            Service service,
            Runnable onEnd)
            throws IOException {
        Exchange exchange = new Exchange(arrived, onEnd);
        try {
            Fault fault = Fault.none();
            Reply reply;
            try {
                beforeHooks.forEach(hook -> hook.accept(arrived));
                fault = faults.pick(arrived);
                reply = fault.answer == null ? service.answer() : fault.answer.apply(incoming);
            } catch (Refusal refusal) {
                reply = refusal.reply();
            } catch (RuntimeException | AssertionError e) {
                onFailure.accept(e);
                reply = Reply.text(500, "500: The simulator failed: " + e);
            }
            exchange.request = log.replace(arrived, arrived.answered(reply, fault));
            return new Transmission(connection, reply, fault, faults, gzip).send(exchange::end);
        } catch (RuntimeException e) {
            onFailure.accept(e);
            return false;
        } finally {
            exchange.end();
        }
    }

    private final class Exchange {
        private final Runnable onEnd;
        private Request request;

        Exchange(Request request, Runnable onEnd) {
            this.request = request;
            this.onEnd = onEnd;
        }

        void end() {
            if (request.finished()) {
                return;
            }
            onEnd.run();
            Request finished = request.asFinished();
            try {
                afterHooks.forEach(hook -> hook.accept(finished));
            } catch (RuntimeException | AssertionError e) {
                onFailure.accept(e);
            }
            request = log.replace(request, finished);
        }
    }
}
