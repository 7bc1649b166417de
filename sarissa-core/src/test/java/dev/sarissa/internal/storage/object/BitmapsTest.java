package dev.sarissa.internal.storage.object;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

class BitmapsTest {
    private static RoaringBitmap parse(String hex) {
        return Bitmaps.parse(HexFormat.of().parseHex(hex.replace(" ", "")));
    }

    @Test
    void readsArraysAndRunsThatAreNotTheSmallestForm() {
        assertThat(parse("3a300000 01000000 0000 0100 10000000 0300 0500").toArray())
                .containsExactly(3, 5);
        assertThat(parse("3b300000 01 0000 0100 0200 0300 0000 0500 0000").toArray())
                .containsExactly(3, 5);
        assertThat(parse("3a300000 00000000").isEmpty()).isTrue();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "rows out of order, 3a300000 01000000 0000 0100 10000000 0500 0300",
        "a row twice, 3a300000 01000000 0000 0100 10000000 0500 0500",
        "containers out of order, 3a300000 02000000 0100 0000 0000 0000 18000000 1a000000 0300 0500",
        "a negative row, 3a300000 01000000 0080 0000 10000000 0300",
        "bytes after the end, 3a300000 01000000 0000 0000 10000000 0300 0500",
        "a negative count, 3a300000 ffffffff",
        "runs that overlap, 3b300000 01 0000 0300 0200 0300 0200 0500 0000",
        "a run beyond its container, 3b300000 01 0000 0100 0100 ffff 0100",
        "runs of another size, 3b300000 01 0000 0500 0100 0300 0100",
    })
    void refuses(String fault, String hex) {
        assertThatThrownBy(() -> parse(hex)).as(fault).isInstanceOf(MalformedException.class);
    }

    @Test
    void refusesBitsOfAnotherCountThanTheHeaderGives() {
        byte[] bytes = Bitmaps.toBytes(
                RoaringBitmap.bitmapOf(IntStream.range(0, 5000).map(i -> 2 * i).toArray()));
        assertThat(Bitmaps.parse(bytes).getCardinality()).isEqualTo(5000);

        bytes[bytes.length - 1] = 1;

        assertThatThrownBy(() -> Bitmaps.parse(bytes)).isInstanceOf(MalformedException.class);
    }
}
