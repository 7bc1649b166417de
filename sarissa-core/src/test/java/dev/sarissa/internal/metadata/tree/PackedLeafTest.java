package dev.sarissa.internal.metadata.tree;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PackedLeafTest {
    private record Value(long number, String text) {}

    /** Each field depends on the entry before it, as those of fragments and patches do. */
    private static final class Values implements EntryCodec<Value> {
        @Override
        public void write(Value value, BlockWriter out) {
            out.column(0).delta(value.number());
            out.shared(1, value.text(), Encoder::text);
        }

        @Override
        public Value read(BlockReader in) {
            return new Value(in.column(0).delta(), in.shared(1, Decoder::text));
        }

        @Override
        public int weight(Value value) {
            return 1;
        }
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "1, 1", "17, 17", "500, 500", "4000, 4000", "4000, 1", "4000, -3", "4000, 90000"})
    void anyRangeReadsAsItWasWrittenWhateverSizeItsParentClaims(int size, long claimed) {
        Random random = new Random(size);
        List<Message<Value>> entries = LongStream.range(0, size)
                .mapToObj(i -> new Message<>(3 * i + 5, new Value(random.nextLong(), "t" + i / 45), Totals.ZERO))
                .toList();
        Values codec = new Values();
        byte[] stored =
                NodeCodec.write(Node.leaf(entries), codec, new Encoder()).toByteArray();

        List<Message<Value>> justRead = new ArrayList<>();
        PackedLeaf<Value> leaf = new PackedLeaf<>(new Decoder(stored), codec, claimed, justRead);

        assertThat(justRead).isEqualTo(entries);
        assertThat(leaf.heapBytes()).isLessThan(stored.length * 3L / 2 + 1000);
        random.longs(100, 0, 3L * size + 10).forEach(from -> {
            long to = from + random.nextInt(2) * random.nextInt(200);
            NodePart<Value> part = leaf.around(from, to);
            assertThat(part.covers(from, to)).isTrue();
            assertThat(part.node().messages())
                    .isEqualTo(entries.stream()
                            .filter(entry -> part.covers(entry.key(), entry.key()))
                            .toList());
            List<Message<Value>> walked = new ArrayList<>();
            leaf.eachAround(from, to).forEachRemaining(run -> walked.addAll(run.messages()));
            assertThat(walked).isEqualTo(part.node().messages());
        });
    }
}
