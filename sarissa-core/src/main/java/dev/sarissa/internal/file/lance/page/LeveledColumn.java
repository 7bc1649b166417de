package dev.sarissa.internal.file.lance.page;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.file.Gather;
import dev.sarissa.internal.file.Runs;
import dev.sarissa.internal.file.lance.decode.ColumnDecoder;
import dev.sarissa.internal.file.lance.decode.Decoding;
import dev.sarissa.internal.file.lance.decode.FileField;
import dev.sarissa.internal.file.lance.decode.FileMetadata;
import dev.sarissa.internal.file.lance.decode.Sidecars;
import dev.sarissa.internal.file.lance.decode.StoredPart;
import dev.sarissa.internal.file.lance.decode.UnknownEncodingException;
import dev.sarissa.internal.file.lance.decode.ValueShape;
import dev.sarissa.internal.file.lance.page.LeafReader.Decoded;
import dev.sarissa.internal.file.lance.range.Ranges;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.object.ObjectCache;
import dev.sarissa.types.ColumnTypes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.jspecify.annotations.Nullable;

/** A column of a 2.1 or 2.2 file. Each leaf is decoded by itself, and a list or struct takes its form from its first. */
public final class LeveledColumn implements ColumnDecoder {
    private final FileMetadata file;
    private final ObjectCache cache;
    private final Sidecars sidecars;
    private final List<LeafReader> leaves = new ArrayList<>();
    private final Node root;

    /**
     * A part of the column.
     *
     * @param leaf the index of the first leaf that records it, unless the file lacks the part
     * @param layer its place among that leaf's layers
     */
    private record Node(
            StoredPart part,
            int leaf,
            int layer,
            List<Node> children,
            @Nullable Node flag) {}

    public LeveledColumn(StoredPart column, FileMetadata file, ObjectCache cache, Sidecars sidecars) {
        this.file = file;
        this.cache = cache;
        this.sidecars = sidecars;
        root = node(column, List.of(), Leaf.NOT_PACKED);
    }

    private Node node(StoredPart part, List<StoredPart> parents, int packedField) {
        FileField stored = part.stored();
        int first = leaves.size();
        if (stored == null) {
            return new Node(part, -1, -1, List.of(), null);
        }
        List<StoredPart> layers = packedField == Leaf.NOT_PACKED
                ? Stream.concat(parents.stream(), Stream.of(part)).toList()
                : parents;
        ValueShape shape = ValueShape.of(part.field());
        if (part.children().isEmpty() && shape != null) {
            int column = requireNonNull(layers.get(layers.size() - 1).stored()).column();
            Leaf leaf = new Leaf(layers, shape, packedField);
            leaves.add(
                    packedField == Leaf.NOT_PACKED && BlobDescriptions.areIn(stored, file)
                            ? new BlobReader(leaf, file, cache, sidecars)
                            : new LeafDecoder(leaf, file.column(column), file.rows(), cache));
            return new Node(part, first, layers.size() - 1, List.of(), null);
        }
        if (packedField != Leaf.NOT_PACKED) {
            throw new UnknownEncodingException("a list or struct within a packed struct");
        }
        List<Node> children = new ArrayList<>();
        for (StoredPart child : part.children()) {
            children.add(node(child, layers, stored.isPacked() ? children.size() : Leaf.NOT_PACKED));
        }
        Node flag = part.flag() == null ? null : node(part.flag(), layers, Leaf.NOT_PACKED);
        return new Node(part, first, layers.size() - 1, children, flag);
    }

    @Override
    public void measure(Ranges rows, Decoding decoding, LongConsumer bytes) {
        leaves.forEach(leaf -> leaf.measure(rows, decoding, bytes));
    }

    @Override
    public Consumer<FieldVector> read(Ranges rows, Decoding decoding) {
        List<Decoded> decoded = Arrays.asList(new Decoded[leaves.size()]);
        for (int i = 0; i < leaves.size(); i++) {
            int leaf = i;
            leaves.get(leaf).read(rows, decoding, found -> decoded.set(leaf, found));
        }
        return target -> new Assembly(decoded, decoding).fill(root, (int) rows.total(), target);
    }

    /** Hands the buffers of one read to its vectors. */
    private record Assembly(List<Decoded> leaves, Decoding decoding) {
        void fill(Node node, int slots, FieldVector target) {
            FileField stored = node.part().stored();
            if (stored == null) {
                Gather.nulls(slots, target);
                return;
            }
            Nesting nesting = leaves.get(node.leaf()).nesting();
            if (nesting.slots(node.layer()) != slots) {
                throw new MalformedException("the parts of a column do not agree on its lists");
            }
            if (node.children().isEmpty()) {
                leaves.get(node.leaf()).values().loadInto(target, slots, nesting.validity(node.layer()));
                return;
            }
            ArrowFieldNode length = new ArrowFieldNode(slots, 0);
            int childSlots = slots;
            if (target instanceof FixedSizeListVector list) {
                target.loadFieldBuffers(length, List.of(nesting.validity(node.layer())));
                childSlots = Math.multiplyExact(slots, list.getListSize());
                if (stored.isList() && nesting.slots(node.layer() + 1) != childSlots) {
                    fillAroundNulls(node, nesting, slots, list);
                    return;
                }
            } else if (stored.isList()) {
                target.loadFieldBuffers(
                        length, List.of(nesting.validity(node.layer()), nesting.finishOffsets(node.layer())));
                childSlots = nesting.slots(node.layer() + 1);
            } else if (node.flag() != null) {
                try (BitVector flag = new BitVector(node.flag().part().field(), decoding.allocator())) {
                    fill(node.flag(), slots, flag);
                    target.loadFieldBuffers(length, List.of(flag.getDataBuffer()));
                }
            } else {
                target.loadFieldBuffers(length, List.of(nesting.validity(node.layer())));
            }
            List<FieldVector> children = target.getChildrenFromFields();
            for (int i = 0; i < children.size(); i++) {
                fill(node.children().get(i), childSlots, children.get(i));
            }
        }

        /** A fixed-size list that is stored as a list has no items under a null, and in memory it must have. */
        private void fillAroundNulls(Node node, Nesting nesting, int slots, FixedSizeListVector target) {
            BitSet nulls = nesting.nulls(node.layer());
            Runs runs = new Runs();
            int next = 0;
            for (int slot = 0; slot < slots; slot++) {
                runs.add(nulls.get(slot) ? Runs.NULLS : 0, next, target.getListSize());
                next += nulls.get(slot) ? 0 : target.getListSize();
            }
            Node item = node.children().get(0);
            decoding.budget().spend(ColumnTypes.fixedBytes(item.part().field()) * (runs.values() - next));
            try (FieldVector items = item.part().field().createVector(decoding.allocator())) {
                fill(item, next, items);
                Gather.copy(List.of(items), runs, target.getDataVector());
            }
        }
    }
}
