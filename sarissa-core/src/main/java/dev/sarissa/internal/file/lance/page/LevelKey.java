package dev.sarissa.internal.file.lance.page;

import dev.sarissa.internal.file.lance.decode.UnknownEncodingException;
import dev.sarissa.internal.file.lance.proto.PageProtos.Layer;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.Arrays;
import java.util.List;

/** What the levels of one page mean. A layer takes definition levels only for what the page has in it. */
final class LevelKey {
    private final int lists;
    private final int visibleMax;

    /** By definition level, the layer that is null or empty, counted from the outermost. */
    private final int[] layers;

    private final boolean[] empty;

    LevelKey(List<Layer> listed, Leaf leaf) {
        int count = leaf.layers().size();
        // Lance 7 lists a blob's description as a layer within the blob's own. It is never null, so it takes no level.
        boolean hasSpare = leaf.describesBlobs() && listed.size() == count + 1 && listed.get(0) == Layer.VALID_ITEM;
        List<Layer> stored = hasSpare ? listed.subList(1, listed.size()) : listed;
        if (stored.size() != count) {
            throw new MalformedException("a page is not nested as its column is");
        }
        int[] found = new int[2 * count + 1];
        empty = new boolean[found.length];
        found[0] = count;
        int level = 0;
        int listCount = 0;
        int visible = 0;
        for (int layer = count - 1; layer >= 0; layer--) {
            Layer kind = stored.get(count - 1 - layer);
            if (isList(kind) != leaf.isList(layer)) {
                throw new MalformedException("a page is not nested as its column is");
            }
            listCount += isList(kind) ? 1 : 0;
            if (kind == Layer.NULLABLE_ITEM || kind == Layer.NULLABLE_LIST || kind == Layer.NULLABLE_EMPTYABLE_LIST) {
                found[++level] = layer;
            }
            if (kind == Layer.EMPTYABLE_LIST || kind == Layer.NULLABLE_EMPTYABLE_LIST) {
                found[++level] = layer;
                empty[level] = true;
            }
            visible = listCount == 0 ? level : visible;
        }
        layers = Arrays.copyOf(found, level + 1);
        lists = listCount;
        visibleMax = visible;
    }

    private static boolean isList(Layer layer) {
        return switch (layer) {
            case VALID_ITEM, NULLABLE_ITEM -> false;
            case VALID_LIST, NULLABLE_LIST, EMPTYABLE_LIST, NULLABLE_EMPTYABLE_LIST -> true;
            case UNSPECIFIED, UNRECOGNIZED -> throw new UnknownEncodingException("an unknown kind of nesting");
        };
    }

    /** The repetition level at which a row begins. */
    int rowLevel() {
        return lists;
    }

    boolean isVisible(int definition) {
        return definition <= visibleMax;
    }

    /** The layer that is null or empty; for a value, the count of layers. */
    int layer(int definition) {
        if (definition >= layers.length) {
            throw new MalformedException("a definition level has no meaning");
        }
        return layers[definition];
    }

    boolean isEmptyList(int definition) {
        return empty[definition];
    }
}
