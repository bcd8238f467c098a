package io.github.flinkworkday.incremental.address;

import io.github.flinkworkday.incremental.commit.Warehouses;

import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** The Workday connector reads references by the same rules. */
class SecretsTest {
    @TempDir Path folder;

    private String fileOf(byte[] bytes) throws IOException {
        return "${file:" + Files.write(folder.resolve("secret"), bytes) + "}";
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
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

    @ParameterizedTest
    @ValueSource(strings = {"70e47373", "fffe70003dd8", "feff007000", "eda0bd", "fffe00003dd80000"})
    void bytesThatAreNoTextAreRefusedByTheirFile(String hex) {
        assertThatThrownBy(() -> Secrets.resolve(fileOf(HexFormat.of().parseHex(hex))))
                .hasMessageContaining(folder.resolve("secret") + " is not valid text");
    }

    @Test
    void aReferenceOfAnotherKindIsNotTakenForText() {
        String url = "jdbc:postgresql://127.0.0.1/dw";
        String vault = "${vault:CANARY}";
        List<ThrowingCallable> uses =
                List.of(
                        () -> Warehouses.of(url, "etl", " " + vault),
                        () -> Warehouses.of(url, vault, null),
                        () -> Warehouses.of(url + "?password=" + vault, null, null),
                        () -> Warehouses.of("jdbc:duckdb:" + vault, null, null));
        uses.forEach(
                use ->
                        assertThatThrownBy(use)
                                .hasMessageContaining("a reference of an unknown kind")
                                .hasMessageNotContaining("CANARY"));
        assertThat(Warehouses.of(url, "etl", "a" + vault)).hasToString(url);
    }
}
