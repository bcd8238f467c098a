package io.github.flinkworkday.e2e.support;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;

/** A standalone Flink cluster, as processes on loopback, with Flink's own SQL client. */
public final class Cluster implements AutoCloseable {
    private static final List<String> JVM_FLAGS =
            Stream.concat(
                            Stream.of(
                                    "-Xmx768m",
                                    "-XX:+UseSerialGC",
                                    "-XX:TieredStopAtLevel=1",
                                    "-XX:-UsePerfData"),
                            Stream.of("lang", "net", "io", "nio", "time", "util", "util.concurrent")
                                    .map(name -> "--add-opens=java.base/java." + name)
                                    .map(flag -> flag + "=ALL-UNNAMED"))
                    .toList();

    public final Path home;
    private final Builder settings;
    private final String classPath;
    private final List<Child> taskManagers = new ArrayList<>();
    private Child jobManager;
    private Rest rest;
    private int processes;

    private Cluster(Builder settings) throws IOException {
        this.settings = settings;
        this.home = Build.newFolder("cluster");
        for (String folder : List.of("conf", "lib", "log", "tmp")) {
            Files.createDirectory(home.resolve(folder));
        }
        // Ours come last, so that any class of theirs that is not relocated loses.
        List<String> links = new ArrayList<>();
        for (Path jar :
                Stream.concat(settings.flink.jars().stream(), settings.lib.stream()).toList()) {
            Path link = home.resolve("lib").resolve(jar.getFileName());
            // A build may write our jars anew while the cluster runs.
            boolean ours = !jar.startsWith(Build.REPOSITORY);
            links.add(
                    (ours ? Files.copy(jar, link) : Files.createSymbolicLink(link, jar))
                            .toString());
        }
        this.classPath = String.join(File.pathSeparator, links);
    }

    public static Builder of(Flink flink) {
        return new Builder(flink);
    }

    public Rest rest() {
        return rest;
    }

    public Child jobManager() {
        return jobManager;
    }

    public List<Child> taskManagers() {
        return taskManagers;
    }

    /** Starts all processes. Each takes a free port, which the JobManager's log then tells. */
    public void start() throws IOException {
        configure("0", "0");
        jobManager = daemon("jobmanager", "entrypoint.StandaloneSessionClusterEntrypoint");
        String rpcPort =
                jobManager.awaitOutput("Actor system started at \\S+//flink@\\S+:(\\d+)\\s");
        String restPort = jobManager.awaitOutput("Rest endpoint listening at \\S+:(\\d+)\\s");
        configure(rpcPort, restPort);
        rest = new Rest("127.0.0.1:" + restPort);
        while (taskManagers.size() < settings.taskManagers) {
            addTaskManager();
        }
        Wait.forIt("the TaskManagers of " + home)
                .ignoreException(IOException.class)
                .failFast(() -> taskManagers.stream().anyMatch(each -> each.endsWithin(ZERO)))
                .until(
                        () ->
                                rest.get("/overview").path("taskmanagers").asInt()
                                        == settings.taskManagers);
    }

    /** Kills a TaskManager with SIGKILL, and starts another as a supervisor would. */
    public void replaceTaskManager() throws IOException {
        taskManagers.remove(0).kill();
        addTaskManager();
    }

    /** Kills all processes with SIGKILL. */
    public void kill() {
        if (jobManager != null) {
            jobManager.kill();
        }
        taskManagers.forEach(Child::kill);
        taskManagers.clear();
    }

    /** Runs a script in the SQL client, and gives what that printed, errors included. */
    public String trySql(String script) throws IOException {
        Path file = Files.writeString(home.resolve("script-" + processes + ".sql"), script);
        try (Child client =
                java(
                        "sql-client",
                        "org.apache.flink.table.client.SqlClient",
                        "--history",
                        home.resolve("history").toString(),
                        "--file",
                        file.toString())) {
            client.awaitExit();
            return client.out() + client.err();
        }
    }

    public String sql(String script) throws IOException {
        String output = trySql(script);
        // The client's exit status is 0 when a statement fails.
        assertThat(output).doesNotContain("[ERROR]", "Exception in thread");
        return output;
    }

    /** Runs a script, and gives the job of each INSERT. */
    public List<Job> submit(String script) throws IOException {
        return jobsIn(sql(script));
    }

    public List<Job> jobsIn(String clientOutput) {
        return Pattern.compile("Job ID: (\\p{XDigit}{32})")
                .matcher(clientOutput)
                .results()
                .map(id -> new Job(rest, id.group(1)))
                .toList();
    }

    /** The newest complete checkpoint that a job has left on disk. */
    public String retainedCheckpoint(Job job) throws IOException {
        Path folder = home.resolve("checkpoints").resolve(Path.of(job.path).getFileName());
        // Flink gives the file this name once it is whole.
        long newest =
                Folders.files(folder).stream()
                        .filter(file -> file.endsWith("_metadata"))
                        .map(file -> file.getParent().getFileName().toString())
                        .mapToLong(name -> Long.parseLong(name.replace("chk-", "")))
                        .max()
                        .orElseThrow();
        return folder.resolve("chk-" + newest).toUri().toString();
    }

    @Override
    public void close() throws IOException {
        kill();
        Folders.delete(home.resolve("tmp"));
    }

    private void addTaskManager() throws IOException {
        taskManagers.add(daemon("taskmanager", "taskexecutor.TaskManagerRunner"));
    }

    private Child daemon(String name, String mainClass) throws IOException {
        String conf = home.resolve("conf").toString();
        return java(name, "org.apache.flink.runtime." + mainClass, "--configDir", conf);
    }

    private Child java(String name, String... mainClassAndArguments) throws IOException {
        String id = name + "-" + processes++;
        Path logging = home.resolve("conf/" + id + ".properties");
        // The client's standard output is for results.
        String appender =
                name.equals("sql-client")
                        ? "File\nappender.log.fileName = " + home.resolve("log/" + id + ".log")
                        : "Console";
        Files.writeString(
                logging,
                """
                rootLogger.level = INFO
                rootLogger.appenderRef.log.ref = log
                logger.ours.name = io.github.flinkworkday
                logger.ours.level = %s
                logger.table.name = org.apache.flink.table
                logger.table.level = %<s
                logger.connector.name = org.apache.flink.connector
                logger.connector.level = %<s
                appender.log.name = log
                appender.log.type = %s
                appender.log.layout.type = PatternLayout
                appender.log.layout.pattern = %%d{HH:mm:ss.SSS} %%p %%c{1} %%m%%n
                """
                        .formatted(settings.logLevel, appender));
        List<String> command = new ArrayList<>(List.of(Child.jdkTool("java")));
        command.addAll(JVM_FLAGS);
        // Against another version than the compiler saw, the verifier may have something to find.
        if (settings.flink == Flink.V2_2) {
            command.addAll(Child.NO_VERIFIER);
        }
        command.add("-Dlog4j.configurationFile=" + logging);
        command.add("-Djava.io.tmpdir=" + home.resolve("tmp"));
        command.addAll(List.of("-cp", classPath));
        command.addAll(List.of(mainClassAndArguments));
        ProcessBuilder process = new ProcessBuilder(command).directory(home.toFile());
        process.environment().put("FLINK_CONF_DIR", home.resolve("conf").toString());
        process.environment().putAll(settings.environment);
        return Child.start(process, home.resolve("log"), id);
    }

    private void configure(String rpcPort, String restPort) throws IOException {
        String common =
                """
                jobmanager.rpc.address: 127.0.0.1
                jobmanager.rpc.port: %s
                jobmanager.bind-host: 127.0.0.1
                jobmanager.memory.process.size: 1600m
                rest.address: 127.0.0.1
                rest.bind-address: 127.0.0.1
                rest.port: %s
                taskmanager.host: 127.0.0.1
                taskmanager.bind-host: 127.0.0.1
                taskmanager.numberOfTaskSlots: 2
                taskmanager.load-balance.mode: SLOTS
                taskmanager.cpu.cores: 2
                taskmanager.memory.framework.heap.size: 128m
                taskmanager.memory.framework.off-heap.size: 128m
                taskmanager.memory.task.heap.size: 512m
                taskmanager.memory.task.off-heap.size: 0m
                taskmanager.memory.managed.size: 256m
                taskmanager.memory.network.min: 64m
                taskmanager.memory.network.max: 64m
                taskmanager.memory.jvm-metaspace.size: 256m
                taskmanager.memory.jvm-overhead.min: 192m
                taskmanager.memory.jvm-overhead.max: 192m
                heartbeat.interval: 1 s
                heartbeat.timeout: 3 min
                pekko.ask.timeout: 2 min
                pekko.startup-timeout: 2 min
                metrics.fetcher.update-interval: 200 ms
                rest.cache.checkpoint-statistics.timeout: 100 ms
                web.refresh-interval: 100 ms
                execution.target: remote
                execution.checkpointing.dir: %s
                execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
                restart-strategy.type: fixed-delay
                restart-strategy.fixed-delay.attempts: 20
                restart-strategy.fixed-delay.delay: 1 s
                """
                        .formatted(rpcPort, restPort, home.resolve("checkpoints").toUri());
        Files.writeString(home.resolve("conf/config.yaml"), common);
    }

    /** What a cluster has besides Flink. */
    public static final class Builder {
        private final Flink flink;
        private final List<Path> lib = new ArrayList<>();
        private final Map<String, String> environment = new TreeMap<>();
        private int taskManagers = 2;
        private String logLevel = "INFO";

        private Builder(Flink flink) {
            this.flink = flink;
        }

        public Builder withSqlJars() {
            return with(
                    List.of(
                            Build.jar(Build.CONNECTOR, "sql"),
                            Build.jar(Build.INCREMENTAL, "sql")));
        }

        public Builder with(List<Path> jars) {
            lib.addAll(jars);
            return this;
        }

        public Builder environment(String name, String value) {
            environment.put(name, value);
            return this;
        }

        public Builder oneTaskManager() {
            taskManagers = 1;
            return this;
        }

        /** For this project's loggers, and those of Flink's SQL layer and connectors. */
        public Builder logAtDebug() {
            logLevel = "DEBUG";
            return this;
        }

        public Cluster start() throws IOException {
            Cluster cluster = new Cluster(this);
            try {
                cluster.start();
            } catch (IOException | RuntimeException | Error e) {
                cluster.kill();
                throw e;
            }
            return cluster;
        }
    }
}
