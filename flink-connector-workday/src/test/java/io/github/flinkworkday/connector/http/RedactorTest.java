package io.github.flinkworkday.connector.http;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class RedactorTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "my\"password&é1",
                "my\\\"password\\u0026\\u00e91",
                "my&quot;password&amp;&#233;1",
                "my%22password%26%c3%a91"
            })
    void masksASecretInAnyEscapingAndLeavesTheServersWords(String echo) {
        Redactor redactor = new Redactor();
        redactor.remember("my\"password&é1");

        assertThat(redactor.excerpt("<p>Invalid user or password:\n" + echo + ".</p>"))
                .isEqualTo("Invalid user or password: ******.");
    }
}
