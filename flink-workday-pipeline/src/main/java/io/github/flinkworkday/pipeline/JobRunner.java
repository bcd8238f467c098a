package io.github.flinkworkday.pipeline;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;

/** Where Flink jobs run. */
@Internal
public interface JobRunner {
    /** A copy of the settings that make an environment submit there. */
    Configuration configuration();

    /** Whether jobs run in this process. */
    boolean isEmbedded();

    /**
     * How many jobs find slots at the same time, if none has a greater parallelism than this or the
     * default.
     */
    int jobsAtOnce(int parallelism);

    /** Cancels a job, and gives it a moment to let go of what it writes to. */
    void cancel(JobClient job);
}
