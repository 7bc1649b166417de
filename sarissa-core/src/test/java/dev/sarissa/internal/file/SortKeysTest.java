package dev.sarissa.internal.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SortKeysTest {
    private static final HexFormat HEX = HexFormat.of();

    @ParameterizedTest
    @CsvSource({"-257, 7dfeff", "-256, 7e00", "-2, 7efe", "-1, 7f", "0, 80", "255, 81ff", "256, 820100"})
    void integersHaveTheDocumentedBytes(long value, String key) {
        assertThat(HEX.formatHex(SortKeys.ofLong(value))).isEqualTo(key);
    }

    @Test
    void integersOfEveryWidthShareOneOrder() {
        SortedMap<BigInteger, byte[]> keys = new TreeMap<>();
        for (int bits = 0; bits < 256; bits++) {
            for (int step = -2; step <= 2; step++) {
                BigInteger near = BigInteger.ONE.shiftLeft(bits).add(BigInteger.valueOf(step));
                Stream.of(near, near.negate()).forEach(value -> keys.put(value, SortKeys.ofBigInteger(value)));
            }
        }
        assertAscending(List.copyOf(keys.values()));
        keys.forEach((value, key) -> {
            if (value.bitLength() < 64) {
                assertThat(SortKeys.ofLong(value.longValue())).isEqualTo(key);
            }
            if (value.signum() >= 0 && value.bitLength() <= 64) {
                assertThat(SortKeys.ofUnsignedLong(value.longValue())).isEqualTo(key);
            }
        });
    }

    @Test
    void floatsKeepTheirOrder() {
        Set<Double> values = new TreeSet<>(List.of(0.0));
        for (double edge : List.of(
                Double.MIN_VALUE,
                1.0,
                Math.nextUp(1.0),
                Math.nextDown(1.0),
                Double.MAX_VALUE,
                Double.POSITIVE_INFINITY)) {
            values.addAll(List.of(edge, -edge));
        }
        new Random(1)
                .longs(1000)
                .mapToDouble(Double::longBitsToDouble)
                .filter(Double::isFinite)
                .forEach(values::add);

        assertAscending(values.stream().map(SortKeys::ofDouble).toList());
        assertThat(SortKeys.ofDouble(-0.0)).isEqualTo(SortKeys.ofDouble(0.0));
        assertThat(HEX.formatHex(SortKeys.ofDouble(1.0))).isEqualTo("bff0");
        assertThatThrownBy(() -> SortKeys.ofDouble(Double.NaN)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void longValuesAreRoundedOutward() {
        byte[] fits = HEX.parseHex("ff".repeat(32));
        assertThat(SortKeys.upperBound(fits)).isEqualTo(fits);
        assertThat(SortKeys.upperBound(HEX.parseHex("ff".repeat(33)))).isNull();
        assertThat(SortKeys.upperBound(HEX.parseHex("617f" + "ff".repeat(40)))).isEqualTo(HEX.parseHex("6180"));
        assertThat(SortKeys.lowerBound(HEX.parseHex("ff".repeat(33)))).isEqualTo(fits);
    }

    private static void assertAscending(List<byte[]> keys) {
        for (int i = 1; i < keys.size(); i++) {
            assertThat(Arrays.compareUnsigned(keys.get(i - 1), keys.get(i))).isNegative();
        }
    }
}
