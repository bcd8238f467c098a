package io.github.flinkworkday.e2e.support;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.Assertions;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/** A job on a {@link Cluster}. */
public final class Job {
    private final Rest rest;
    public final String path;

    Job(Rest rest, String id) {
        this.rest = rest;
        this.path = "/jobs/" + id;
    }

    public String state() throws IOException {
        return rest.get(path + "/status").path("status").asText();
    }

    /** Waits for a condition, but no longer than the job lives. */
    public void await(String what, Callable<Boolean> condition) {
        Wait.forIt(what).failFast(this::failIfEnded).until(condition);
    }

    public void failIfEnded() throws IOException {
        String state = state();
        if (Set.of("FAILED", "CANCELED", "FINISHED").contains(state)) {
            Assertions.fail("The job is " + state + ". " + lastFailure());
        }
    }

    public void awaitRunning() {
        await(
                "all tasks running",
                () -> {
                    JsonNode vertices = rest.get(path).path("vertices");
                    return !vertices.isEmpty()
                            && vertices.findValuesAsText("status").stream()
                                    .allMatch("RUNNING"::equals);
                });
    }

    /** Waits until the job has failed for good, and gives the stack trace. */
    public String awaitFailure() throws IOException {
        Wait.forIt("the job's failure").until(() -> state().equals("FAILED"));
        return lastFailure();
    }

    public void awaitFinished() throws IOException {
        Wait.forIt("the job's end").until(() -> state().matches("FINISHED|FAILED"));
        assertThat(state()).as(lastFailure()).isEqualTo("FINISHED");
    }

    /** Waits for a checkpoint that begins after this call. */
    public void awaitCheckpoint() throws IOException {
        long last = rest.get(path + "/checkpoints").at("/history/0/id").asLong();
        await("a checkpoint", () -> latestCheckpoint().path("id").asLong() > last);
    }

    public JsonNode latestCheckpoint() throws IOException {
        return rest.get(path + "/checkpoints").at("/latest/completed");
    }

    /** How often state was restored, at the start or after a failure. */
    public int restores() throws IOException {
        return rest.get(path + "/checkpoints").at("/counts/restored").asInt();
    }

    public int sourceParallelism() throws IOException {
        return rest.get(path).at("/vertices/0/parallelism").asInt();
    }

    /** A metric of the source's enumerator, or -1 while Flink has not fetched it. */
    public long tableMetric(String name) throws IOException {
        String metrics =
                path
                        + "/vertices/"
                        + rest.get(path).at("/vertices/0/id").asText()
                        + "/jm-operator-metrics";
        for (String id : rest.get(metrics).findValuesAsText("id")) {
            if (id.endsWith(".enumerator.workday." + name)) {
                return rest.get(metrics + "?get=" + URLEncoder.encode(id, UTF_8))
                        .at("/0/value")
                        .asLong(-1);
            }
        }
        return -1;
    }

    public String savepoint(Path folder) throws IOException {
        return awaitSavepoint(
                rest.send(
                        "POST", path + "/savepoints", Map.of("target-directory", folder.toUri())));
    }

    public String stopWithSavepoint(Path folder) throws IOException {
        String savepoint =
                awaitSavepoint(
                        rest.send(
                                "POST", path + "/stop", Map.of("targetDirectory", folder.toUri())));
        awaitFinished();
        return savepoint;
    }

    public void cancel() throws IOException {
        rest.send("PATCH", path, Map.of());
        Wait.forIt("the job's cancellation").until(() -> state().equals("CANCELED"));
    }

    public String lastFailure() throws IOException {
        return rest.get(path + "/exceptions").at("/exceptionHistory/entries/0/stacktrace").asText();
    }

    private String awaitSavepoint(JsonNode trigger) {
        String status = path + "/savepoints/" + trigger.path("request-id").asText();
        JsonNode operation =
                Wait.forIt("the savepoint")
                        .until(
                                () -> rest.get(status).path("operation"),
                                result -> !result.isEmpty());
        assertThat(operation.has("location")).as(operation.toString()).isTrue();
        return operation.path("location").asText();
    }
}
