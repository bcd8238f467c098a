package io.github.flinkworkday.incremental.warehouse;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** The Workday connector reads references by the same rules. */
class SecretsTest {
    @TempDir Path folder;

    private String fileOf(byte[] bytes) throws IOException {
        return "${file:" + Files.write(folder.resolve("secret"), bytes) + "}";
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aFileLosesOnlyItsByteOrderMarkAndLastLineBreaks(String charset) throws IOException {
        String reference = fileOf("\uFEFF pä$1\nss \r\n".getBytes(Charset.forName(charset)));

        assertThat(Secrets.resolve(" " + reference + "\n")).isEqualTo(" pä$1\nss ");
        assertThat(Secrets.resolveWithin(" " + reference + "\n")).isEqualTo(" pä$1\nss ");
    }

    @Test
    void onlyAUrlMayHaveAReferenceInsideIt() throws IOException {
        String reference = fileOf(new byte[] {'$', '1'});

        assertThat(Secrets.resolve("x" + reference)).isEqualTo("x" + reference);
        assertThat(Secrets.resolveWithin(reference + "/" + reference)).isEqualTo("$1/$1");
    }

    @Test
    void anEmptyHugeOrMissingFileIsRefused() {
        assertThatThrownBy(() -> Secrets.resolve(fileOf(new byte[] {'\n'})))
                .hasMessageContaining("is empty");
        assertThatThrownBy(() -> Secrets.resolve(fileOf(new byte[(1 << 20) + 1])))
                .hasMessageContaining("over 1 MiB");
        assertThatThrownBy(() -> Secrets.resolve("${file:" + folder.resolve("none") + "}"))
                .hasMessageContaining("NoSuchFileException");
    }
}
