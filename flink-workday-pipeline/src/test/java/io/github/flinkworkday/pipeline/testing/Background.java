package io.github.flinkworkday.pipeline.testing;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** A command in a thread of its own. */
public final class Background {
    private final FutureTask<Result> command;
    private final Thread thread;

    public Background(Callable<Result> command) {
        this.command = new FutureTask<>(command);
        this.thread = new Thread(this.command);
    }

    public Background start() {
        thread.start();
        return this;
    }

    /** As a signal does. */
    public void interrupt() {
        thread.interrupt();
    }

    public Result result() throws ExecutionException, InterruptedException {
        return command.get();
    }
}
