package dev.sarissa.internal.file.lance.page;

import dev.sarissa.internal.file.lance.decode.BufferSink;
import dev.sarissa.internal.file.lance.decode.Decoding;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.BitSet;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * Turns a leaf's levels into Arrow's form: the nulls of each layer, and the offsets of each list.
 *
 * <p>Layers that have no list between them have the same slots, and make one <em>tier</em>. Tier 0 is the rows, and the
 * last tier is the leaf's values.
 */
final class Nesting {
    private final Leaf leaf;
    private final Decoding decoding;
    private final BitSet[] nulls;
    private final int[] tiers;

    /** By tier: its first layer, its slots so far, and the offsets of the list that ends it, with their size. */
    private final int[] firstLayers;

    private final int[] slots;
    private final BufferSink[] offsets;
    private final int[] offsetBytes;
    private final int lastTier;

    Nesting(Leaf leaf, int rows, Decoding decoding) {
        this.leaf = leaf;
        this.decoding = decoding;
        int layers = leaf.layers().size();
        nulls = new BitSet[layers];
        tiers = new int[layers];
        firstLayers = new int[layers + 1];
        offsets = new BufferSink[layers];
        offsetBytes = new int[layers];
        int tier = 0;
        for (int layer = 0; layer < layers; layer++) {
            nulls[layer] = new BitSet(0);
            tiers[layer] = tier;
            if (leaf.isList(layer)) {
                boolean isLarge = leaf.layers().get(layer).field().getType() instanceof ArrowType.LargeList;
                offsetBytes[tier] = isLarge ? Long.BYTES : Integer.BYTES;
                offsets[tier] = decoding.sink((rows + 1L) * offsetBytes[tier]);
                firstLayers[++tier] = layer + 1;
            }
        }
        firstLayers[tier + 1] = layers;
        lastTier = tier;
        slots = new int[tier + 1];
    }

    /** Takes in a run of entries, and returns how many of them are visible. */
    int add(Levels levels, int from, int to) {
        int before = slots[lastTier];
        int repeated = levels.nextRepeated(from, to);
        int undefined = levels.nextUndefined(from, to);
        int entry = from;
        for (int next = Math.min(repeated, undefined); next < to; next = Math.min(repeated, undefined)) {
            addValues(next - entry);
            add(levels.key(), levels.repetition(next), levels.definition(next));
            entry = next + 1;
            repeated = repeated == next ? levels.nextRepeated(entry, to) : repeated;
            undefined = undefined == next ? levels.nextUndefined(entry, to) : undefined;
        }
        addValues(to - entry);
        return slots[lastTier] - before;
    }

    /** Takes in entries whose levels are both 0. */
    void addValues(int count) {
        slots[lastTier] = Math.addExact(slots[lastTier], count);
    }

    /** Takes in one entry, and tells whether it is visible. What lies within a null struct is null too. */
    boolean add(LevelKey key, int repetition, int definition) {
        int stop = key.layer(definition);
        int tier = lastTier - repetition;
        if (tier < 0 || stop < firstLayers[tier]) {
            throw new MalformedException("the levels of an entry contradict each other");
        }
        for (; ; tier++) {
            int end = firstLayers[tier + 1];
            for (int layer = key.isEmptyList(definition) ? end : stop; layer < end; layer++) {
                nulls[layer].set(slots[tier]);
            }
            slots[tier]++;
            if (tier == lastTier) {
                return true;
            }
            offsets[tier].putWord(slots[tier + 1], offsetBytes[tier]);
            if (stop < end) {
                return false;
            }
        }
    }

    /** Whether the value in one of the leaf's slots is null. */
    boolean isNull(long slot) {
        return nulls[nulls.length - 1].get((int) slot);
    }

    int slots(int layer) {
        return (int) (slots[tiers[layer]] / leaf.entriesPerSlot(layer));
    }

    BitSet nulls(int layer) {
        long step = leaf.entriesPerSlot(layer);
        if (step == 1) {
            return nulls[layer];
        }
        BitSet each = new BitSet();
        nulls[layer].stream().filter(slot -> slot % step == 0).forEach(slot -> each.set((int) (slot / step)));
        return each;
    }

    ArrowBuf validity(int layer) {
        return decoding.allBut(nulls(layer), slots(layer));
    }

    /** Ends the offsets of a list. */
    ArrowBuf finishOffsets(int layer) {
        int tier = tiers[layer];
        offsets[tier].putWord(slots[tier + 1], offsetBytes[tier]);
        return offsets[tier].finish();
    }
}
