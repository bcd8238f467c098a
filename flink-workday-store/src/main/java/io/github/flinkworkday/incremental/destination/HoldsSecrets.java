package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import java.util.Optional;

/** A part of a job that carries credentials, each as a reference or spelled out. */
@Internal
public interface HoldsSecrets {
    /** What errors call a setting whose secret is spelled out, if there is one. */
    Optional<String> spelledOutSecret();
}
