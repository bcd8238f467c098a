package io.github.flinkworkday.connector.http;

import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.simulator.Tenant;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

import static io.github.flinkworkday.connector.testing.Cluster.errorOf;
import static org.assertj.core.api.Assertions.assertThat;

class SecretTest {
    @RegisterExtension final Journal journal = new Journal().add("A", "03-02", 1);
    private final Tenant tenant = journal.tenant;
    @TempDir Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
    void aFileIsReadAsItsByteOrderMarkSays(String charset) throws IOException {
        Path file =
                Files.write(
                        folder.resolve("secret"),
                        "\uFEFF é\n😀 \r\n\n".getBytes(Charset.forName(charset)));

        assertThat(new Secret("'password'", "${file:" + file + "}").resolve()).isEqualTo(" é\n😀 ");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "6be9",
                "6bc0af",
                "6beda0bd",
                "fefe6b00",
                "fffe3dd86b00",
                "fffe6b",
                "fffe00003dd80000"
            })
    void aFileWithInvalidBytesIsNamed(String hex) throws IOException {
        Path file = Files.write(folder.resolve("secret"), HexFormat.of().parseHex(hex));
        journal.set("hash-columns", "ID", "hash-secret", "${file:" + file + "}");

        assertThat(errorOf(this::read))
                .hasMessageContainingAll("'hash-secret'", file.toString(), "not valid text");
        assertThat(tenant.requests()).isEmpty();
    }

    @Test
    void aVariableThatJavaCouldNotDecodeIsNamed() {
        assertThat(
                        errorOf(
                                () ->
                                        new Secret("'hash-secret'", "${env:KEY}")
                                                .resolve(Map.of("KEY", "k\uFFFD"))))
                .hasMessageContainingAll("${env:KEY}", "not valid text");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pa$$word", "a${b", "${", "x${env:HOME}", "${a:b}c", "${!}"})
    void aPasswordThatMerelyContainsADollarOrBraceIsSent(String password) {
        tenant.signIn().changePassword(password);
        journal.set("password", password, "prompt.Note", "${current_date()} ${{x}}");

        assertThat(read()).containsExactly("A");
        assertThat(tenant.requests().get(0).parameter("Note")).isEqualTo("$2026-03-10 ${x}");
    }

    @Test
    void aRotatedTokenIsWrittenBackForThisProcessAndTheNext() throws IOException {
        Path file = rotatingTokenInAFile("rw-r-----");
        Path link = Files.createSymbolicLink(folder.resolve("link"), file.getFileName());
        journal.set("oauth.refresh-token", "${file:" + link + "}", "scan.window-size", "1 d");

        assertThat(journal.selectAll()).isEqualTo(journal.expected());
        assertThat(tenant.tokenRequests()).hasSize(1);
        tenant.signIn().expireAccessTokens();
        read();
        // Under another address nothing in memory applies, as in a new process.
        journal.set("oauth.token-url", tenant.signIn().tokenUrl() + "?again");
        read();

        assertThat(tenant.tokenRequests()).hasSize(3);
        assertThat(tenant.signIn().failedSignIns()).isZero();
        assertThat(file).hasContent(tenant.signIn().refreshToken());
        assertThat(link).isSymbolicLink();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-r-----");
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("token", "link");
    }

    @ParameterizedTest
    @CsvSource({"r--------, rwx------", "rw-------, r-x------"})
    void aTokenIsNotSpentIfItsFileCannotTakeTheNext(String fileMode, String folderMode)
            throws IOException {
        Path file = rotatingTokenInAFile(fileMode);
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString(folderMode));
        journal.set("oauth.refresh-token", "${file:" + file + "}");

        assertThat(errorOf(this::read))
                .hasMessageContainingAll(
                        "was not used", file.toString(), "'oauth.store-rotated-token'");
        assertThat(tenant.tokenRequests()).isEmpty();

        tenant.signIn().rotateRefreshTokens(false);
        journal.set("oauth.store-rotated-token", "false");
        assertThat(read()).containsExactly("A");
    }

    @Test
    void aLiteralTokenThatRotatesStopsTheReadUnlessItMayBeLost() {
        String first =
                journal.useRefreshToken().tenant.signIn().rotateRefreshTokens(true).refreshToken();

        assertThat(errorOf(this::read))
                .hasMessageContainingAll(
                        "has rotated the refresh token", "'oauth.store-rotated-token'")
                .hasMessageNotContaining(first)
                .hasMessageNotContaining(tenant.signIn().refreshToken());
        assertThat(tenant.requests()).isEmpty();

        journal.set("oauth.store-rotated-token", "false").tenant.signIn().expireAccessTokens();
        assertThat(read()).containsExactly("A");
    }

    private Path rotatingTokenInAFile(String permissions) throws IOException {
        journal.useRefreshToken();
        Path file =
                Files.writeString(
                        folder.resolve("token"),
                        tenant.signIn().rotateRefreshTokens(true).refreshToken() + "\n");
        return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(permissions));
    }

    private List<String> read() {
        return journal.inspect(Journal.COLUMNS);
    }
}
