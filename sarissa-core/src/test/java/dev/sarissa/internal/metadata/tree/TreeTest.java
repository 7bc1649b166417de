package dev.sarissa.internal.metadata.tree;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.IoStats;
import dev.sarissa.TreeReport;
import dev.sarissa.internal.storage.CountingStore;
import dev.sarissa.internal.storage.IoCounters;
import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;
import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MetadataStore;
import dev.sarissa.internal.storage.object.ObjectCache;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.SystemEnvironment;
import dev.sarissa.spi.ObjectStore;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TreeTest {
    private static final int FIELD = 1;

    private final IoCounters counters = new IoCounters();
    private final ObjectStore store = new CountingStore(new MemoryStore("memory://tree"), counters);
    private final Random random = new Random(1);
    private final Supplier<ObjectId> ids = () -> new ObjectId(random.nextLong(), random.nextLong());
    private final SystemEnvironment environment = new SystemEnvironment(2);

    @AfterEach
    void close() {
        environment.close();
    }

    /** Texts of uneven length, which count as that many rows and are bounded by their first letter. */
    private static final class Texts implements EntryCodec<String> {
        @Override
        public void write(String value, BlockWriter out) {
            out.column(0).text(value);
        }

        @Override
        public String read(BlockReader in) {
            return in.column(0).text();
        }

        @Override
        public int weight(String value) {
            return value.length();
        }

        @Override
        public Totals totals(String value) {
            return new Totals(1, 0, value.length(), value.charAt(0));
        }

        @Override
        public Bounds bounds(String value, int fieldId) {
            byte[] first = {(byte) value.charAt(0)};
            return new Bounds(false, false, true, first, first);
        }
    }

    private NodeStore<String> nodes(long cacheBytes) {
        return new NodeStore<>(
                new MetadataStore(store, "nodes", new ObjectCache(cacheBytes), environment), new Texts());
    }

    private static TreeShape shape(int maxNodeBytes, int maxChildren) {
        return new TreeShape(maxNodeBytes, maxChildren, Math.min(2048, maxNodeBytes / 2), List.of(FIELD));
    }

    /** The tree as another process would read it. */
    private Tree<String> reopen(Tree<String> tree) {
        return reopen(tree, 1 << 24);
    }

    private Tree<String> reopen(Tree<String> tree, long cacheBytes) {
        new NodeBatch().add(tree).write(Runnable::run);
        Encoder top = new Encoder();
        tree.writeInline(top);
        return Tree.readInline(nodes(cacheBytes), new Decoder(top.toByteArray()));
    }

    private Tree<String> load(TreeShape shape, int entries) {
        TreeWriter<String> writer = new TreeWriter<>(Tree.empty(nodes(1 << 20)), shape, ids);
        for (int key = 0; key < entries; key++) {
            writer.set(key, "value-" + key);
        }
        return reopen(writer.tree());
    }

    @ParameterizedTest
    @CsvSource({"256, 4", "256, 5", "256, 16", "300, 64", "1024, 8", "10485760, 16"})
    void behavesLikeASortedMap(int maxNodeBytes, int maxChildren) {
        TreeShape shape = shape(maxNodeBytes, maxChildren);
        for (long seed = 0; seed < 4; seed++) {
            Random steps = new Random(seed);
            NavigableMap<Long, String> model = new TreeMap<>();
            Tree<String> tree = Tree.empty(nodes(1 << 24));
            for (int step = 0; step < 150; step++) {
                Tree<String> before = tree;
                Map<Long, String> modelBefore = new TreeMap<>(model);
                TreeWriter<String> writer = new TreeWriter<>(tree, shape, ids);
                edit(steps, (key, value) -> {
                    writer.set(key, value);
                    model.compute(key, (any, old) -> value);
                });
                long from = steps.nextInt(3000);
                assertThat(Entry.values(writer.range(from, from + 20)))
                        .isEqualTo(List.copyOf(model.subMap(from, from + 21).values()));
                tree = steps.nextInt(4) == 0 ? reopen(writer.tree()) : writer.tree();
                String where = "seed %d, step %d".formatted(seed, step);
                checkContent(tree, model, steps, where);
                checkDiff(before, modelBefore, tree, model, where);
                checkShape(tree, tree.top(), shape, 0);
            }
        }
    }

    @Test
    void aTreeThatIsTooLargeToCacheParsedIsStillReadOnce() {
        TreeShape shape = shape(64 << 10, 16);
        NavigableMap<Long, String> model = new TreeMap<>();
        TreeWriter<String> writer = new TreeWriter<>(Tree.empty(nodes(1 << 24)), shape, ids);
        LongStream.range(0, 100_000).filter(key -> key % 7 != 0).forEach(key -> model.put(key, text(random)));
        model.forEach(writer::set);
        Tree<String> tree = reopen(writer.tree(), 2 << 20);
        model.forEach((key, value) -> assertThat(tree.get(key)).isEqualTo(value));

        IoStats before = counters.snapshot();
        random.longs(2000, 0, 100_100).forEach(key -> {
            assertThat(tree.get(key)).isEqualTo(model.get(key));
            long to = key + random.nextInt(400);
            assertThat(Entry.values(tree.range(key, to)))
                    .isEqualTo(List.copyOf(model.subMap(key, to + 1).values()));
        });
        assertThat(tree.rowsFrom(54_321))
                .isEqualTo(model.tailMap(54_321L).values().stream()
                        .mapToLong(String::length)
                        .sum());
        checkContent(tree, model, random, "packed");
        assertThat(counters.snapshot()).isEqualTo(before);

        TreeWriter<String> editor = new TreeWriter<>(tree, shape, ids);
        random.longs(20_000, 0, 100_000).forEach(key -> editor.set(key, model.merge(key, "x", String::concat)));
        checkContent(editor.tree(), model, random, "edited");
    }

    private static void edit(Random steps, BiConsumer<Long, String> set) {
        long start = steps.nextInt(3000);
        switch (steps.nextInt(20)) {
            case 0 -> LongStream.range(start, start + 900).forEach(key -> set.accept(key, text(steps)));
            case 1, 2 -> LongStream.range(start, start + steps.nextInt(1200)).forEach(key -> set.accept(key, null));
            case 3 ->
                LongStream.range(0, 4000)
                        .filter(key -> key % 500 != start % 1000)
                        .forEach(key -> set.accept(key, null));
            case 4 -> set.accept(start, "z".repeat(700));
            case 5, 6, 7, 8 -> steps.longs(40, 0, 3000).forEach(key -> set.accept(key, null));
            default -> steps.longs(1 + steps.nextInt(30), 0, 3000).forEach(key -> set.accept(key, text(steps)));
        }
    }

    private static String text(Random steps) {
        return String.valueOf((char) ('a' + steps.nextInt(25))).repeat(1 + steps.nextInt(20));
    }

    private static void checkContent(Tree<String> tree, NavigableMap<Long, String> model, Random steps, String where) {
        List<Entry<String>> entries = model.entrySet().stream()
                .map(entry -> new Entry<>(entry.getKey(), entry.getValue()))
                .toList();
        assertThat(tree.scan().toList()).as(where).isEqualTo(entries);
        assertThat(tree.totals())
                .as(where)
                .isEqualTo(model.values().stream().map(new Texts()::totals).reduce(Totals.ZERO, Totals::plus));
        assertThat(tree.isEmpty()).as(where).isEqualTo(model.isEmpty());
        steps.longs(20, 0, 4000)
                .forEach(key -> assertThat(tree.get(key)).as(where).isEqualTo(model.get(key)));
        long from = steps.nextInt(3000);
        long to = from + steps.nextInt(300);
        List<Entry<String>> inRange = entries.stream()
                .filter(entry -> entry.key() >= from && entry.key() <= to)
                .toList();
        assertThat(tree.range(from, to)).as(where).isEqualTo(inRange);
        assertThat(tree.scan(from, to, summary -> true).toList()).as(where).isEqualTo(inRange);
        Predicate<Entry<String>> late = entry -> entry.value().charAt(0) >= 'y';
        assertThat(tree.scan(
                                0,
                                Long.MAX_VALUE,
                                summary -> summary.bounds().get(FIELD).max()[0] >= 'y')
                        .filter(late)
                        .toList())
                .as(where)
                .isEqualTo(entries.stream().filter(late).toList());
        TreeInspector.check(tree, id -> true, problem -> {
            throw problem;
        });
    }

    private static void checkDiff(
            Tree<String> before, Map<Long, String> old, Tree<String> after, Map<Long, String> now, String where) {
        List<Difference<String>> expected = Stream.concat(old.keySet().stream(), now.keySet().stream())
                .distinct()
                .sorted()
                .filter(key -> !Objects.equals(old.get(key), now.get(key)))
                .map(key -> new Difference<>(key, old.get(key), now.get(key)))
                .toList();
        assertThat(before.diff(after).toList()).as(where).isEqualTo(expected);
        checkDelta(before, old, after, now, where);
        checkDelta(after, now, before, old, where);
    }

    private static void checkDelta(
            Tree<String> before, Map<Long, String> old, Tree<String> after, Map<Long, String> now, String where) {
        TreeMap<Long, String> followed = new TreeMap<>(old);
        TreeDelta.follow(before, after, new TreeDelta.Listener<>() {
            @Override
            public void present(long key, String value) {
                followed.put(key, value);
            }

            @Override
            public void absent(long from, long to) {
                followed.subMap(from, true, to, true).clear();
            }
        });
        assertThat(followed).as(where).isEqualTo(now);
    }

    private static void checkShape(Tree<String> tree, Node<String> node, TreeShape shape, int depth) {
        long weight = Message.weight(node.messages(), new Texts());
        if (weight > shape.maxNodeBytes() && !(node.isLeaf() && node.messages().size() == 1)) {
            throw new AssertionError("A node of level %d holds %d bytes.".formatted(node.level(), weight));
        }
        assertThat(node.children().size()).isLessThanOrEqualTo(shape.maxChildren());
        for (Node.Child<String> child : node.children()) {
            assertThat(child.subtree().summary().totals().entries()).isPositive();
            checkShape(tree, tree.store().load(child.subtree()), shape, depth + 1);
        }
    }

    @Test
    void buffersAtEveryLevelThenShrinksToOneNode() {
        TreeShape shape = shape(512, 4);
        Tree<String> tree = load(shape, 5000);
        for (int step = 0; step < 300; step++) {
            TreeWriter<String> writer = new TreeWriter<>(tree, shape, ids);
            writer.set(random.nextInt(5000), "changed");
            tree = writer.tree();
        }
        TreeReport report = TreeInspector.report(tree);
        assertThat(report.height()).isGreaterThanOrEqualTo(5);
        assertThat(report.flushDepth()).isEqualTo(report.height() - 2);
        assertThat(report.levels().subList(0, report.height() - 1)).allMatch(level -> level.bufferedMessages() > 0);

        TreeWriter<String> writer = new TreeWriter<>(tree, shape, ids);
        LongStream.range(0, 5000).filter(key -> key % 1000 != 0).forEach(key -> writer.set(key, null));
        assertThat(TreeInspector.report(writer.tree()).height()).isEqualTo(1);
        assertThat(writer.tree().scan().map(Entry::key)).containsExactly(0L, 1000L, 2000L, 3000L, 4000L);
    }

    @Test
    void mergesLeavesThatThinOut() {
        TreeShape shape = shape(1024, 8);
        Tree<String> tree = load(shape, 20_000);
        long leavesBefore = leaves(tree).nodes();
        TreeWriter<String> writer = new TreeWriter<>(tree, shape, ids);
        LongStream.range(0, 20_000).filter(key -> key % 20 != 0).forEach(key -> writer.set(key, null));
        assertThat(leaves(writer.tree()).nodes()).isLessThan(leavesBefore / 4);
    }

    private static TreeReport.Level leaves(Tree<String> tree) {
        TreeReport report = TreeInspector.report(tree);
        return report.levels().get(report.height() - 1);
    }

    @Test
    void bulkPathWritesFullLeavesAboutOnce() {
        Tree<String> tree = load(shape(4096, 16), 200_000);
        long writes = counters.snapshot().writes();
        long fewestLeaves = (tree.totals().rows() + 2 * 200_000) / 4096;
        assertThat(leaves(tree).nodes()).isBetween(fewestLeaves, fewestLeaves * 11 / 10);
        assertThat(writes).isLessThan(fewestLeaves * 3 / 2);
    }

    @Test
    void countsAndAppendsWithoutReadingANode() {
        TreeShape shape = shape(4096, 16);
        Tree<String> tree = load(shape, 50_000);
        IoStats before = counters.snapshot();
        TreeWriter<String> writer = new TreeWriter<>(tree, shape, ids);
        writer.set(50_000, "appended");
        assertThat(writer.tree().totals().entries()).isEqualTo(50_001);
        assertThat(counters.snapshot().since(before).reads()).isZero();
    }

    @Test
    void diffReadsOnlyWhatDiffers() {
        TreeShape shape = shape(1024, 8);
        Tree<String> before = load(shape, 50_000);
        TreeWriter<String> writer = new TreeWriter<>(before, shape, ids);
        LongStream.range(7000, 7100).forEach(key -> writer.set(key, "a changed value"));
        Tree<String> after = reopen(writer.tree());
        Tree<String> coldBefore = reopen(before);
        IoStats start = counters.snapshot();
        assertThat(coldBefore.diff(after).count()).isEqualTo(100);
        assertThat(counters.snapshot().since(start).reads()).isLessThan(25);
    }
}
