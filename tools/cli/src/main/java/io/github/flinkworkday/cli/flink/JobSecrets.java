package io.github.flinkworkday.cli.flink;

import io.github.flinkworkday.connector.http.Secret;
import io.github.flinkworkday.incremental.address.Secrets;
import io.github.flinkworkday.incremental.destination.HoldsSecrets;
import io.github.flinkworkday.pipeline.error.ExplainedException;

import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.util.Optional;

/**
 * Refuses a job that would bring a secret to a cluster, which stores its graph. It looks at each
 * object that would be sent, so a secret is found whether a file, a statement or a hint gave it.
 */
final class JobSecrets extends ObjectOutputStream {
    private JobSecrets() throws IOException {
        super(OutputStream.nullOutputStream());
        enableReplaceObject(true);
    }

    static void refuseSpelledOut(StreamGraph graph) throws IOException {
        try (JobSecrets inspection = new JobSecrets()) {
            for (StreamNode node : graph.getStreamNodes()) {
                inspection.writeObject(node.getOperatorFactory());
            }
        }
    }

    @Override
    protected Object replaceObject(Object part) {
        Optional<String> setting = spelledOutIn(part);
        if (setting.isPresent()) {
            throw ExplainedException.wrongInput(
                    setting.get()
                            + " is spelled out, and --cluster would store it with the job. Write ${env:NAME} or ${file:PATH} in its place, and provide that here and on every TaskManager.");
        }
        return part;
    }

    private static Optional<String> spelledOutIn(Object part) {
        if (part instanceof Secret secret) {
            // User names and URLs are kept alike, and may be spelled out.
            return secret.spelledOutOption()
                    .filter(option -> Secrets.isSecretKey(option.replace("'", "")));
        }
        return part instanceof HoldsSecrets holder ? holder.spelledOutSecret() : Optional.empty();
    }
}
