package io.github.flinkworkday.e2e;

import io.github.flinkworkday.e2e.support.Build;
import io.github.flinkworkday.e2e.support.Child;
import io.github.flinkworkday.e2e.support.Folders;
import io.github.flinkworkday.e2e.support.Payroll;
import io.github.flinkworkday.e2e.support.Rows;
import io.github.flinkworkday.testing.Docs;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Someone else's Maven project, which knows only the connector's installed jar and POM. */
@Tag("thorough")
class DownstreamProjectITCase {
    @AutoClose private final Payroll payroll = new Payroll(2);

    @Test
    void buildsAndRunsADataStreamJob() throws IOException {
        Path project = Build.newFolder("downstream");
        Folders.copy(Docs.root().resolve("e2e-tests/downstream"), project);
        Path repository = project.resolve("repository");
        shareAllBut(Path.of("io/github/flink-workday"), Build.REPOSITORY, repository);
        install(repository, Docs.root().resolve("pom.xml"), "pom.xml");
        install(repository, Build.thinJar(Build.CONNECTOR), Build.CONNECTOR + "/pom.xml");

        Build.maven(
                project.resolve("pom.xml"),
                repository,
                "-Dconnector.version=" + Build.VERSION,
                "-Dmdep.outputFile=classpath",
                "compile",
                "dependency:build-classpath");

        ProcessBuilder java =
                new ProcessBuilder(
                        Child.jdkTool("java"),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        project.resolve("target/classes")
                                + File.pathSeparator
                                + Files.readString(project.resolve("classpath")),
                        "example.JournalJob",
                        payroll.report.url(),
                        payroll.firstDay.toString());
        java.environment().put("WORKDAY_PASSWORD", payroll.tenant.signIn().password());
        try (Child job = Child.start(java, project, "job")) {
            List<String> printed = job.awaitSuccess().out().lines().sorted().toList();
            Rows.assertEqual(printed, payroll.expected(Payroll.COLUMNS));
        }
    }

    private static void install(Path repository, Path file, String pom) throws IOException {
        Build.maven(
                Docs.root().resolve("pom.xml"),
                repository,
                "--non-recursive",
                "install:install-file",
                "-Dfile=" + file,
                "-DpomFile=" + Docs.root().resolve(pom));
    }

    /** Links to the usual repository, so that nothing is downloaded twice or installed there. */
    private static void shareAllBut(Path own, Path shared, Path repository) throws IOException {
        Files.createDirectories(repository);
        if (!Files.isDirectory(shared)) {
            return;
        }
        try (Stream<Path> folders = Files.list(shared)) {
            for (Path folder : folders.toList()) {
                Path link = repository.resolve(folder.getFileName());
                if (!own.startsWith(folder.getFileName())) {
                    Files.createSymbolicLink(link, folder);
                } else if (own.getNameCount() > 1) {
                    shareAllBut(own.subpath(1, own.getNameCount()), folder, link);
                }
            }
        }
    }
}
