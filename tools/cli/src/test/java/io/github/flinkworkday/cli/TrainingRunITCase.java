package io.github.flinkworkday.cli;

import io.github.flinkworkday.cli.console.Console;

import org.apache.flink.runtime.rpc.RpcSystem;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.io.StringWriter;
import java.net.JarURLConnection;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

import static org.assertj.core.api.Assertions.assertThat;

class TrainingRunITCase {
    /** The launcher ignores its failure, which would only show as a slower start. */
    @Test
    void succeeds(@TempDir Path folder) throws IOException {
        StringWriter said = new StringWriter();

        assertThat(TrainingRun.rehearse(folder, new Console(said, said, 0)))
                .as("%s", said)
                .isZero();
    }

    @Test
    void librariesAreStoredWholeAndUncompressed(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("unpacked.jar");
        UnpackedLibraries.main(new String[] {file.toString()});

        try (ZipFile jar = new ZipFile(file.toFile())) {
            ZipEntry library = jar.entries().nextElement();
            JarURLConnection original =
                    (JarURLConnection)
                            ClassLoader.getSystemResource(library.getName()).openConnection();
            assertThat(library.getCrc()).isEqualTo(original.getJarEntry().getCrc());
            assertThat(library.getCompressedSize()).isGreaterThanOrEqualTo(library.getSize());
            assertThat(jar.getEntry("META-INF/services/" + RpcSystem.class.getName())).isNotNull();
        }
    }
}
