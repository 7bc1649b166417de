package dev.sarissa.bench.corpus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.github.luben.zstd.Zstd;
import dev.sarissa.cli.internal.corpus.Passages;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CheckoutTest {
    /** The first thousand passages repeat nothing. */
    @Test
    void manyPassagesOfTheCheckoutCompressNoBetterThanAFew() {
        Passages passages = Checkout.passages(Path.of(".."));
        List<String> many = LongStream.range(0, 10_000).mapToObj(passages::get).toList();

        assertThat(compression(many) / compression(many.subList(0, 1000))).isCloseTo(1, within(0.1));
    }

    private static double compression(List<String> texts) {
        byte[] bytes = String.join("", texts).getBytes(UTF_8);
        return (double) bytes.length / Zstd.compress(bytes).length;
    }
}
