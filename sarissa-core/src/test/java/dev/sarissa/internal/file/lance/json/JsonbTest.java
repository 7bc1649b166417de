package dev.sarissa.internal.file.lance.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.file.lance.decode.UnknownEncodingException;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonbTest {
    private static String text(byte[] jsonb) {
        return new String(JsonbSamples.print(jsonb), UTF_8);
    }

    private static String text(double value) {
        return text(JsonbSamples.scalar(2, "60%016x".formatted(Double.doubleToRawLongBits(value))));
    }

    @Test
    void aDocumentHasTheTextThatLanceGivesIt() {
        assertThat(text(JsonbSamples.DOCUMENT)).isEqualTo(JsonbSamples.TEXT);
        assertThat(text(JsonbSamples.scalar(1, "001f5c2f7f09"))).isEqualTo("\"\\u0000\\u001f\\\\/\177\\t\"");
        assertThat(text(new byte[0])).isEqualTo("null");
    }

    @ParameterizedTest
    @CsvSource({
        "00, 0",
        "10, null",
        "40f9, -7",
        "408000000000000000, -9223372036854775808",
        "50ff, 255",
        "50ffffffffffffffff, 18446744073709551615",
        "70fffffffffffffb2e05, -0.01234",
        "700000000000000001000000000000000100, 18446744073709551617",
        "70000000000000000000000000000000962602, 1.50"
    })
    void integersAndDecimalsKeepEveryDigit(String stored, String expected) {
        assertThat(text(JsonbSamples.scalar(2, stored))).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-0.0",
                "1.0",
                "0.00001",
                "1e-6",
                "12345678.5",
                "1000000000000000.0",
                "1e+16",
                "2e+23",
                "-1.5e+300"
            })
    void floatsAreSpelledAsLanceSpellsThem(String number) {
        assertThat(text(Double.parseDouble(number))).isEqualTo(number);
    }

    @Test
    void everyFloatKeepsItsValue() {
        new SplittableRandom(1)
                .longs(2000)
                .mapToDouble(Double::longBitsToDouble)
                .filter(Double::isFinite)
                .forEach(value -> assertThat(Double.parseDouble(text(value))).isEqualTo(value));
    }

    @Test
    void nestingIsBounded() {
        assertThat(text(JsonbSamples.nested(Jsonb.NESTING_MAX)))
                .isEqualTo("[".repeat(Jsonb.NESTING_MAX) + "]".repeat(Jsonb.NESTING_MAX));
        assertThatThrownBy(() -> text(JsonbSamples.nested(100_000)))
                .isInstanceOf(UnknownEncodingException.class)
                .hasMessageContaining("nested");
    }
}
