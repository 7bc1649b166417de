package dev.sarissa.internal.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.sarissa.CorruptTableException;
import dev.sarissa.fuzz.Fuzz;
import dev.sarissa.fuzz.Mutator.Outline;
import dev.sarissa.fuzz.Outlines;
import dev.sarissa.fuzz.SampleTable;
import dev.sarissa.fuzz.SampleTable.Stored;
import dev.sarissa.internal.lineage.Hop;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.metadata.tree.NodeStore;
import dev.sarissa.internal.metadata.tree.Tree;
import dev.sarissa.internal.metadata.tree.TreeShape;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.Envelope;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.object.ObjectKind;
import dev.sarissa.internal.storage.object.RawPayloads;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class ObjectFuzzTest {
    private final TableStorage storage = SampleTable.storage();

    /** The header and the zstd frame are edited, and then given a valid checksum. */
    @Test
    void envelopes() {
        Fuzz.run(2000, mutator -> {
            // A table at rest has no ticket. SharedCommitTest edits those.
            ObjectKind kind = mutator.pick(List.copyOf(EnumSet.complementOf(EnumSet.of(ObjectKind.TICKET))));
            Stored object = mutator.pick(SampleTable.objects(kind));
            byte[] sound = object.sealed();
            byte[] body = Arrays.copyOf(sound, sound.length - Integer.BYTES);
            byte[] edited = mutator.oneIn(10)
                    ? claiming(mutator.edge(), body)
                    : mutator.oneIn(2) ? mutator.edit(body) : mutator.overwrite(body, 0, Math.min(20, body.length));
            CRC32C checksum = new CRC32C();
            checksum.update(object.path().getBytes(UTF_8));
            checksum.update(edited);
            byte[] sealed =
                    RawPayloads.write(edited).fixed32((int) checksum.getValue()).toByteArray();
            byte[] payload = Fuzz.parse(
                    sealed.length, () -> Envelope.open("", object.path(), object.kind(), sealed, RawPayloads::read));
            Decoder header = new Decoder(edited);
            header.skip(Integer.BYTES);
            assertThat(List.of(header.number(), header.number(), header.number(), header.number()))
                    .startsWith(1L, (long) sound[5])
                    .endsWith((long) payload.length);
        });
    }

    /** An envelope and a frame that agree on a size, though the frame has one empty block. */
    private static byte[] claiming(long size, byte[] envelope) {
        return RawPayloads.write(Arrays.copyOf(envelope, 6))
                .flag(true)
                .number(size)
                .fixed32(0xfd2fb528)
                .fixed32(0xc0 | (int) size << 16)
                .fixed64(size >>> 16 | 1L << 48)
                .number(0)
                .toByteArray();
    }

    @Test
    void identities() {
        Fuzz.run(
                200,
                mutator -> mutator.pick(SampleTable.objects(ObjectKind.IDENTITY))
                        .fuzz(mutator, Decoder::id, (id, out) -> out.id(id)));
    }

    /** A file's name is read as the number or id that it spells, or is passed over. */
    @Test
    void names() {
        List<String> names = List.of("0", "17/", "999999999999999999", new ObjectId(-3, 1L << 40).toString());
        Fuzz.run(1000, mutator -> {
            String name = new String(mutator.edit(mutator.pick(names).getBytes(UTF_8)), UTF_8);
            Layout.number(name).ifPresent(number -> assertThat(name).matches("0*" + number + "/?"));
            ObjectId.parse(name).ifPresent(id -> assertThat(id).hasToString(name));
        });
    }

    @Test
    void roots() {
        Fuzz.run(
                1500,
                mutator -> mutator.pick(SampleTable.objects(ObjectKind.ROOT))
                        .fuzz(mutator, in -> Root.read(in, storage), Root::write));
    }

    @Test
    void nodes() {
        List<NodeStore<?>> trees = List.of(
                storage.fragmentNodes,
                storage.patchNodes,
                storage.pointerNodes,
                storage.rewriteNodes,
                storage.jobNodes,
                storage.tagNodes,
                storage.keyNodes);
        List<List<Stored>> nodes = trees.stream().map(ObjectFuzzTest::nodesOf).toList();
        assertThat(nodes).noneMatch(List::isEmpty);
        Fuzz.run(3000, mutator -> {
            NodeStore<?> tree = mutator.pick(trees);
            mutator.pick(nodes.get(trees.indexOf(tree)))
                    .fuzz(mutator, in -> Tree.readInline(tree, in), Tree::writeInline);
        });
    }

    /** The nodes that hold entries of a kind of tree. */
    private static List<Stored> nodesOf(NodeStore<?> tree) {
        return SampleTable.objects(ObjectKind.NODE).stream()
                .filter(node -> !Outlines.node(node.payload()).isEmpty())
                .filter(node -> {
                    try {
                        return Arrays.equals(
                                node.payload(),
                                node.rewritten(in -> Tree.readInline(tree, in), Tree::writeInline)
                                        .payload());
                    } catch (Exception ofAnotherTree) {
                        return false;
                    }
                })
                .toList();
    }

    /** The quick reader looks at fewer columns, so it may accept more, but never gives other numbers. */
    @Test
    void fragmentSizes() {
        List<Stored> nodes = nodesOf(storage.fragmentNodes);
        Fuzz.run(1500, mutator -> {
            Stored sound = mutator.pick(nodes);
            Tree<Fragment> tree = above(sound);
            storage.store().put(sound.path(), sound.edited(mutator).sealed());
            try {
                List<List<Long>> full;
                try {
                    full = Fuzz.parse(
                            sound.payload().length,
                            () -> tree.scan().map(ObjectFuzzTest::sizes).toList());
                } catch (CorruptTableException e) {
                    Fuzz.parse(sound.payload().length, () -> quickSizes(tree));
                    throw e;
                }
                assertThatCode(() -> quickSizes(tree)).doesNotThrowAnyException();
                assertThat(quickSizes(tree)).isEqualTo(full);
            } finally {
                storage.store().put(sound.path(), sound.sealed());
            }
        });
    }

    /** A tree whose top has this node as its only child. */
    private Tree<Fragment> above(Stored node) throws Exception {
        ObjectId id = ObjectId.parse(node.path().replaceFirst(".*/", "")).orElseThrow();
        Encoder top = new Encoder().number(node.payload()[0] + 1).number(1).number(0);
        node.open(in -> Tree.readInline(storage.fragmentNodes, in))
                .toSubtree(id, new TreeShape(256, 4, 256, List.of()))
                .write(top);
        return Tree.readInline(
                storage.fragmentNodes,
                new Decoder(top.number(0).number(0).number(0).toByteArray()));
    }

    private static List<Long> sizes(Entry<Fragment> entry) {
        Fragment fragment = entry.value();
        return List.of(
                entry.key(), (long) fragment.rows(), (long) fragment.deleted().count(), fragment.bytes());
    }

    private static List<List<Long>> quickSizes(Tree<Fragment> tree) {
        List<List<Long>> sizes = new ArrayList<>();
        for (FragmentSizes cursor = new FragmentSizes(tree); cursor.next(); ) {
            sizes.add(List.of(cursor.id(), cursor.physicalRows(), cursor.deletedRows(), cursor.bytes()));
        }
        return sizes;
    }

    /** Arrow lays a schema out in many ways, so it is the columns that are compared, and their vectors are made. */
    @Test
    void schemas() {
        Stored sound = SampleTable.objects(ObjectKind.SCHEMA).get(0);
        Fuzz.run(500, mutator -> {
            byte[] payload = sound.payload();
            Stored edited = mutator.oneIn(5)
                    ? sound.edited(mutator)
                    : new Stored(sound.path(), sound.kind(), mutator.overwrite(payload, 0, payload.length));
            TableSchema schema = edited.open(StoredSchema::readTable);
            assertThat(StoredSchema.readTable(
                                    new Decoder(schema.write(new Encoder()).toByteArray()))
                            .columns())
                    .isEqualTo(schema.columns());
            try (BufferAllocator allocator = new RootAllocator(1 << 20)) {
                VectorSchemaRoot.create(schema.arrow(), allocator).close();
            }
        });
    }

    @Test
    void bitmaps() {
        RoaringBitmap runs = RoaringBitmap.bitmapOf(1, 5, 70_000, 70_002, 200_000, 300_000);
        runs.add(100L, 200L);
        runs.add(300L, 400L);
        RoaringBitmap dense = runs.clone();
        IntStream.range(0, 4097).forEach(row -> dense.add(400_000 + 2 * row));
        List<RoaringBitmap> samples = List.of(
                runs,
                dense,
                runs.selectRange(0, 100_000),
                RoaringBitmap.bitmapOf(3, 9, 65_535, 65_536, Integer.MAX_VALUE - 1));
        samples.forEach(RoaringBitmap::runOptimize);
        Fuzz.run(1500, mutator -> {
            RoaringBitmap sample = mutator.pick(samples);
            byte[] sound = FileCodec.writeBitmap(sample, new Encoder()).toByteArray();
            assertThat(FileCodec.readBitmap(new Decoder(sound))).isEqualTo(sample);
            byte[] edited = mutator.oneIn(2)
                    ? mutator.overwrite(sound, 0, Math.min(sound.length, 80))
                    : mutator.edit(sound, any -> List.of(0), Outline.FLAT);
            RoaringBitmap rows = new Stored("bitmap", ObjectKind.BITMAP, edited).open(FileCodec::readBitmap);
            int[] members = rows.toArray();
            assertThat(members)
                    .isEqualTo(IntStream.of(members)
                            .filter(row -> row >= 0)
                            .sorted()
                            .distinct()
                            .toArray());
            assertThat(IntStream.of(members).allMatch(rows::contains)).isTrue();
        });
    }

    /** Every row that a source had left goes to a row of an output, and no two to the same. */
    @Test
    void rowMaps() {
        Fuzz.run(3000, mutator -> {
            Stored sound = mutator.pick(SampleTable.objects(ObjectKind.ROW_MAP));
            assertThat(sound.rewritten(RewriteMap::read, RewriteMap::write).payload())
                    .isEqualTo(sound.payload());
            RewriteMap map = sound.edited(mutator).open(RewriteMap::read);
            List<RoaringBitmap> filled =
                    map.outputRows().stream().map(any -> new RoaringBitmap()).toList();
            for (RewriteMap.Source source : map.sources()) {
                for (Hop hop : Hop.of(map.stretchesFrom(source.fragmentId()), 0, storage)) {
                    filled.get((int) hop.outputId()).xor(hop.forward(RoaringBitmap.bitmapOfRange(0, source.rows())));
                }
            }
            assertThat(filled)
                    .isEqualTo(map.outputRows().stream()
                            .map(rows -> RoaringBitmap.bitmapOfRange(0, rows))
                            .toList());
            IntStream.range(0, filled.size())
                    .forEach(output -> assertThat(map.stretchesInto(output)).isNotEmpty());
        });
    }
}
