package io.github.flinkworkday.cli.flink;

import io.github.flinkworkday.pipeline.JobRunner;
import io.github.flinkworkday.pipeline.error.Failures;

import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.core.execution.JobClient;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where a command's jobs run, and with which settings. */
public final class FlinkTarget implements JobRunner {

    /**
     * Jars that every cluster has of its own, or that only this process uses. All others go with
     * each job.
     */
    private static final Pattern NOT_SHIPPED =
            Pattern.compile(
                    """
        (?x) ( flink-(annotations|cep|clients|core|core-api|csv|datastream|datastream-api|dist|json|runtime)
             | flink-(file-sink-common|hadoop-fs|metrics-core|streaming-java|statebackend-rocksdb)
             | flink-connector-(base|datagen|files) | flink-(queryable-state|rpc|shaded|table)-(?!hadoop|store).*
             | commons-(cli|collections|math3) | kryo | minlog | objenesis | reflectasm | javassist | async-profiler
             | lz4-java | snappy-java | frocksdbjni | slf4j-.* | duckdb_jdbc | picocli | unpacked
             ) -\\d.*""");

    private final Configuration settings;

    private FlinkTarget(Configuration settings) {
        this.settings = settings;
    }

    public static FlinkTarget embedded(Map<String, String> overrides) {
        Configuration settings = new Configuration();
        // The embedded cluster does not pick a parallelism from its slots, which are many.
        settings.set(CoreOptions.DEFAULT_PARALLELISM, 1);
        return withDefaults(settings, overrides);
    }

    /** An existing cluster. It needs no jars of this project: each job brings them along. */
    public static FlinkTarget remote(String host, int port, Map<String, String> overrides) {
        Configuration settings = new Configuration();
        settings.set(RestOptions.ADDRESS, host);
        settings.set(RestOptions.PORT, port);
        settings.set(PipelineOptions.JARS, jarsToShip(System.getProperty("java.class.path")));
        return withDefaults(settings, overrides);
    }

    private static FlinkTarget withDefaults(Configuration settings, Map<String, String> overrides) {
        settings.set(DeploymentOptions.TARGET, CommandLineExecutorFactory.NAME);
        settings.set(DeploymentOptions.ATTACHED, true);
        settings.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH);
        overrides.forEach(settings::setString);
        return new FlinkTarget(settings);
    }

    static List<String> jarsToShip(String classPath) {
        return Arrays.stream(classPath.split(File.pathSeparator))
                .filter(entry -> entry.endsWith(".jar"))
                .map(Path::of)
                .filter(jar -> !NOT_SHIPPED.matcher(jar.getFileName().toString()).matches())
                .map(jar -> jar.toUri().toString())
                .toList();
    }

    @Override
    public void cancel(JobClient job) {
        RunningJobs.cancel(job);
    }

    @Override
    public boolean isEmbedded() {
        return !settings.contains(RestOptions.ADDRESS);
    }

    @Override
    public int jobsAtOnce(int parallelism) {
        int slots = isEmbedded() ? EmbeddedFlink.slots(settings) : slotsOfCluster();
        return Math.max(
                1, slots / Math.max(parallelism, settings.get(CoreOptions.DEFAULT_PARALLELISM)));
    }

    /** A job that waits for a slot fails after five minutes, so no more are started than fit. */
    private int slotsOfCluster() {
        Configuration once = configuration().set(RestOptions.RETRY_MAX_ATTEMPTS, 0);
        try (RestClusterClient<String> client = new RestClusterClient<>(once, "cluster")) {
            return client.getClusterOverview().get().getNumSlotsAvailable();
        } catch (InterruptedException e) {
            throw Failures.explain(e);
        } catch (Exception e) {
            // The first job says what is wrong.
            return 1;
        }
    }

    /** Starts embedded Flink in the background, so that it is up when the first job is ready. */
    public void warmUp() {
        if (isEmbedded()) {
            EmbeddedFlink.start(settings);
        }
    }

    @Override
    public Configuration configuration() {
        Configuration copy = new Configuration(settings);
        return isEmbedded()
                ? copy
                : copy.set(
                        PipelineOptions.JARS,
                        Stream.concat(
                                        settings.getOptional(PipelineOptions.JARS).stream()
                                                .flatMap(List::stream),
                                        LakeLibraries.jarsInUse().stream())
                                .toList());
    }
}
