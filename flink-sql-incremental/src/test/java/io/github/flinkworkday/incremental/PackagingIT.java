package io.github.flinkworkday.incremental;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;

import static org.assertj.core.api.Assertions.assertThat;

class PackagingIT {
    @Test
    void theSqlJarHoldsOnlyOurPackagesItsFactoryAndTheNotices() throws IOException {
        try (JarFile jar = new JarFile(System.getProperty("sql.jar"))) {
            List<String> files =
                    jar.stream()
                            .filter(entry -> !entry.isDirectory())
                            .map(ZipEntry::getName)
                            .toList();

            assertThat(files)
                    .filteredOn(name -> name.endsWith(".class"))
                    .allMatch(name -> name.startsWith("io/github/flinkworkday/incremental/"));
            assertThat(files)
                    .contains(
                            "io/github/flinkworkday/incremental/shaded/jackson/core/JsonFactory.class",
                            "META-INF/LICENSE");
            assertThat(files)
                    .filteredOn(name -> name.startsWith("META-INF/services/"))
                    .containsExactly("META-INF/services/org.apache.flink.table.factories.Factory");
            assertThat(jar.getInputStream(jar.getEntry("META-INF/NOTICE")))
                    .asString(StandardCharsets.UTF_8)
                    .contains("flink-sql-incremental", "Jackson JSON processor");
        }
    }
}
