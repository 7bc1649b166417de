package dev.sarissa.internal.metadata.tree;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.metadata.tree.Node.Child;
import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.object.MetadataStore;
import dev.sarissa.internal.storage.object.ObjectCache;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.internal.storage.runtime.SystemEnvironment;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Nodes that are sound by themselves, under references that are not theirs. */
class MisplacedNodeTest {
    private final Environment environment = new SystemEnvironment(1);
    private final MetadataStore objects =
            new MetadataStore(new MemoryStore("memory://t"), "objects", new ObjectCache(1 << 20), environment);
    private final NodeStore<Long> numbers = new NodeStore<>(objects, new Codec<>(number -> number));

    private record Codec<V>(LongFunction<V> value) implements EntryCodec<V> {
        @Override
        public void write(V entry, BlockWriter out) {
            out.column(0).number(Long.parseLong(entry.toString()));
        }

        @Override
        public V read(BlockReader in) {
            return value.apply(in.column(0).number());
        }

        @Override
        public int weight(V entry) {
            return 1;
        }
    }

    @AfterEach
    void close() {
        environment.close();
    }

    private Subtree<Long> leaf(long... keys) {
        Node<Long> node = Node.leaf(LongStream.of(keys)
                .mapToObj(key -> new Message<>(key, key, Totals.ZERO))
                .toList());
        Subtree<Long> leaf = numbers.reference(node, new ObjectId(1, keys[0]), List.of());
        numbers.objects().store().put(numbers.objects().path(leaf.id()), numbers.seal(leaf.id(), node));
        leaf.markWritten();
        return leaf;
    }

    private Tree<Long> above(Subtree<Long> left, long separator, Subtree<Long> right) {
        Encoder out = new Encoder();
        new Tree<>(numbers, new Node<>(1, List.of(new Child<>(0, left), new Child<>(separator, right)), List.of()))
                .writeInline(out);
        return Tree.readInline(numbers, new Decoder(out.toByteArray()));
    }

    @Test
    void refusesChildrenWhoseKeysDoNotRouteToThem() {
        assertThat(above(leaf(1, 2), 3, leaf(3, 4)).scan().map(Entry::key)).containsExactly(1L, 2L, 3L, 4L);

        assertThatThrownBy(() -> above(leaf(1, 2), 2, leaf(3, 4))).isInstanceOf(MalformedException.class);
        assertThatThrownBy(() -> above(leaf(1, 2), 4, leaf(3, 4))).isInstanceOf(MalformedException.class);
    }

    @Test
    void refusesANodeThatStandsInForItsSibling() {
        Subtree<Long> left = leaf(1, 2);
        Tree<Long> twice =
                above(left, 3, new Subtree<>(left.id(), 0, 1, leaf(3, 4).summary(), null));

        assertThatThrownBy(() -> twice.scan().toList())
                .isInstanceOf(CorruptTableException.class)
                .hasMessageContaining(left.id().toString());
    }

    @Test
    void refusesAPackedLeafEachTimeThoughTheRunThatIsWantedFits() {
        Subtree<Long> wide = leaf(LongStream.range(1000, 9000).map(i -> 2 * i).toArray());
        objects.forget(wide.id());
        Summary claim = new Summary(new Totals(8000, 0, 0, 0), 2001, 17_001, Map.of());
        Subtree<Long> other = leaf(1);
        Summary many = new Summary(new Totals(1 << 20, 0, 0, 0), 1, 1, Map.of());
        Tree<Long> tree =
                above(new Subtree<>(other.id(), 0, 1, many, null), 2, new Subtree<>(wide.id(), 0, 1, claim, null));

        for (int attempt = 0; attempt < 3; attempt++) {
            assertThatThrownBy(() -> tree.get(10_001)).isInstanceOf(CorruptTableException.class);
        }
    }

    @Test
    void refusesToFindRowsThatAreOnlyCounted() {
        Subtree<Long> right = leaf(3, 4);
        Summary claim =
                new Summary(new Totals(2, 0, 5, 0), 3, 4, right.summary().bounds());
        Tree<Long> tree = above(leaf(1, 2), 3, new Subtree<>(right.id(), 0, 1, claim, null));

        assertThatThrownBy(() -> RowSearch.locate(tree, new long[] {0}, (index, key, value, rank) -> {}))
                .isInstanceOf(CorruptTableException.class);
    }

    @Test
    void refusesARankBeyondTheRowsOfItsEntry() {
        Message<Long> inflated = new Message<>(1, 1L, new Totals(1, 0, -5, 0));
        Tree<Long> tree = new Tree<>(numbers, new Node<>(1, List.of(new Child<>(0, leaf(1))), List.of(inflated)));

        assertThatThrownBy(() -> RowSearch.locate(tree, new long[] {3}, (index, key, value, rank) -> {}))
                .isInstanceOf(CorruptTableException.class);
    }

    @Test
    void theCacheGivesNoValuesOfAnotherKindOfTree() {
        Subtree<Long> leaf = leaf(7);
        NodeStore<String> texts = new NodeStore<>(objects, new Codec<>(Long::toString));

        assertThat(Tree.open(texts, new Subtree<>(leaf.id(), 0, 1, leaf.summary(), null))
                        .get(7))
                .isEqualTo("7");
    }
}
