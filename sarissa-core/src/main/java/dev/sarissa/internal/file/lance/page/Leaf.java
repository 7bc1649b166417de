package dev.sarissa.internal.file.lance.page;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.file.lance.decode.StoredPart;
import dev.sarissa.internal.file.lance.decode.ValueShape;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * What a physical column is expected to hold.
 *
 * @param layers the parts from the table's column down to the one whose nulls are the last that the levels record
 * @param packedField which field of a packed struct is wanted, or -1. That struct is then the last layer
 */
record Leaf(List<StoredPart> layers, ValueShape shape, int packedField) {
    static final int NOT_PACKED = -1;

    boolean describesBlobs() {
        return packedField != NOT_PACKED
                && requireNonNull(layers.get(layers.size() - 1).stored()).isBlob();
    }

    boolean isList(int layer) {
        return layer < layers.size() - 1
                && requireNonNull(layers.get(layer).stored()).isList();
    }

    /** How many entries stand for one slot of a layer. Lance repeats a fixed-size list's levels for each of its items. */
    long entriesPerSlot(int layer) {
        long entries = 1;
        for (int i = layer; i < layers.size() - 1; i++) {
            if (layers.get(i).field().getType() instanceof ArrowType.FixedSizeList list && !isList(i)) {
                entries = Math.multiplyExact(entries, list.getListSize());
            }
        }
        return entries;
    }
}
