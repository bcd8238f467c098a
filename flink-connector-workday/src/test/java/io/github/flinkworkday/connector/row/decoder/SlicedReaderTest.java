package io.github.flinkworkday.connector.row.decoder;

import io.github.flinkworkday.connector.row.packing.InvalidText;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

import static org.assertj.core.api.Assertions.assertThat;

class SlicedReaderTest {
    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16"})
    void decodesAsJavaDoesWhereverBytesAreDamagedOrReadsEnd(String encoding) throws IOException {
        Charset charset = Charset.forName(encoding);
        for (int seed = 0; seed < 100; seed++) {
            Random random = new Random(seed);
            String text =
                    random.ints(random.nextInt(2000), 0, 4)
                            .mapToObj(List.of("plain text, ".repeat(seed % 9), "é", "€", "😀")::get)
                            .collect(Collectors.joining());
            byte[] whole = text.getBytes(charset);
            byte[] bytes = Arrays.copyOf(whole, Math.max(1, whole.length - random.nextInt(3)));
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            Reader reader =
                    InvalidText.marking(
                            new ByteArrayInputStream(bytes) {
                                @Override
                                public synchronized int read(
                                        byte[] target, int offset, int length) {
                                    return super.read(
                                            target,
                                            offset,
                                            Math.min(length, 1 + random.nextInt(1000)));
                                }
                            },
                            charset);
            StringBuilder read = new StringBuilder();
            char[] chars = new char[600];
            for (int count = 0;
                    count >= 0;
                    count =
                            reader.read(
                                    chars,
                                    0,
                                    random.nextBoolean() ? 1 : 1 + random.nextInt(chars.length))) {
                read.append(chars, 0, count);
            }

            assertThat(read.toString())
                    .as("seed %d", seed)
                    .isEqualTo(
                            charset.newDecoder()
                                    .onMalformedInput(CodingErrorAction.REPLACE)
                                    .replaceWith("\uDC00")
                                    .decode(ByteBuffer.wrap(bytes))
                                    .toString());
        }
    }
}
