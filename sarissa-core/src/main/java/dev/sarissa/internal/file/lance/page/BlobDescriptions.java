package dev.sarissa.internal.file.lance.page;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.file.lance.decode.Decoding;
import dev.sarissa.internal.file.lance.decode.FileField;
import dev.sarissa.internal.file.lance.decode.FileMetadata;
import dev.sarissa.internal.file.lance.decode.PageList;
import dev.sarissa.internal.file.lance.decode.StoredPart;
import dev.sarissa.internal.file.lance.decode.UnknownEncodingException;
import dev.sarissa.internal.file.lance.decode.ValueShape;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.file.lance.page.LeafReader.Decoded;
import dev.sarissa.internal.file.lance.proto.FileProtos.ColumnMetadata;
import dev.sarissa.internal.file.lance.proto.PageProtos;
import dev.sarissa.internal.file.lance.proto.PageProtos.PageLayout;
import dev.sarissa.internal.file.lance.range.Ranges;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.object.ObjectCache;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;

/**
 * A column of packed structs that say where blobs lie. It is thread-safe.
 *
 * <p>In the first version they are a position in the file and a size, and are never null: with no size, the position
 * holds the levels. In the second they have levels like any struct, and may name a sidecar file.
 */
final class BlobDescriptions {
    /** A packed field's place and bits: position and size, and in the second version kind and sidecar. */
    private static final int[][] FIRST_FIELDS = {{0, Long.SIZE}, {1, Long.SIZE}};

    private static final int[][] SECOND_FIELDS = {{1, Long.SIZE}, {2, Long.SIZE}, {0, Byte.SIZE}, {3, Integer.SIZE}};

    private final Leaf leaf;
    private final PageList pages;
    private final boolean isFirstVersion;
    private final List<LeafDecoder> fields = new ArrayList<>();

    /** Where a blob lies. */
    enum Kind {
        INLINE,
        /** In a sidecar file, with others. */
        PACKED,
        /** All of a sidecar file. */
        DEDICATED,
        /** At any URI. */
        EXTERNAL
    }

    /** A null is an inline blob of no size. */
    record Blob(Kind kind, long sidecar, long position, long size) {
        private static final Blob NONE = new Blob(Kind.INLINE, 0, 0, 0);

        long end() {
            return position + size;
        }

        boolean isInSidecar() {
            return size > 0 && (kind == Kind.PACKED || kind == Kind.DEDICATED);
        }
    }

    BlobDescriptions(Leaf leaf, FileMetadata file, ObjectCache cache) {
        this.leaf = leaf;
        List<StoredPart> layers = leaf.layers();
        StoredPart last = layers.get(layers.size() - 1);
        FileField stored = requireNonNull(last.stored());
        ColumnMetadata column = file.column(stored.column());
        pages = new PageList(column);
        isFirstVersion = !stored.mayHaveSidecars();
        if (isFirstVersion
                && (leaf.entriesPerSlot(0) > 1
                        || IntStream.range(0, layers.size()).anyMatch(leaf::isList))) {
            // Lance keeps the levels of the wrong entries for these.
            throw new UnknownEncodingException("blobs of the first version within a list");
        }
        for (int[] field : isFirstVersion ? FIRST_FIELDS : SECOND_FIELDS) {
            Leaf packed = new Leaf(isFirstVersion ? List.of(last) : layers, ValueShape.fixed(field[1]), field[0]);
            fields.add(new LeafDecoder(packed, column, file.rows(), cache));
        }
    }

    /** Whether a leaf has descriptions. Early writers stored a field that is marked as a blob like any other. */
    static boolean areIn(FileField stored, FileMetadata file) {
        if (!stored.isBlob() || stored.mayHaveSidecars()) {
            return stored.isBlob();
        }
        PageList pages = new PageList(file.column(stored.column()));
        return pages.count() > 0 && layout(pages, 0).hasBlob();
    }

    private static PageLayout layout(PageList pages, int page) {
        return FileMetadata.encoding(pages.get(page).getEncoding(), PageLayout.parser());
    }

    /** Hands over the levels of some rows and a blob for each of the leaf's slots, as soon as they are fetched. */
    void read(Ranges rows, Decoding decoding, BiConsumer<Nesting, List<Blob>> use) {
        SortedMap<Integer, Decoded> decoded = new TreeMap<>();
        for (LeafDecoder field : fields) {
            field.read(rows, decoding, found -> {
                decoded.put(fields.indexOf(field), found);
                if (decoded.size() == fields.size()) {
                    describe(rows, List.copyOf(decoded.values()), decoding, use);
                }
            });
        }
    }

    private void describe(Ranges rows, List<Decoded> decoded, Decoding decoding, BiConsumer<Nesting, List<Blob>> use) {
        List<ArrowBuf> words =
                decoded.stream().map(field -> field.values().data().finish()).toList();
        int count = Words.size(decoded.get(0).values().count());
        if (decoded.stream().anyMatch(field -> field.values().count() != count)) {
            throw new MalformedException("the descriptions of blobs are incomplete");
        }
        Nesting nesting = isFirstVersion
                ? nesting(rows, words, count, decoding)
                : decoded.get(0).nesting();
        List<Blob> blobs = new ArrayList<>(count);
        for (int slot = 0; slot < count; slot++) {
            blobs.add(nesting.isNull(slot) ? Blob.NONE : blob(words, slot));
        }
        use.accept(nesting, blobs);
    }

    private Blob blob(List<ArrowBuf> words, long slot) {
        long position = words.get(0).getLong(slot * Long.BYTES);
        long size = words.get(1).getLong(slot * Long.BYTES);
        if (position < 0 || size < 0 || position + size < 0) {
            throw new MalformedException("a blob has an impossible position or size");
        }
        if (isFirstVersion) {
            return new Blob(Kind.INLINE, 0, position, size);
        }
        int number = Byte.toUnsignedInt(words.get(2).getByte(slot));
        Kind kind = switch (number) {
            case 0 -> Kind.INLINE;
            case 1 -> Kind.PACKED;
            case 2 -> Kind.DEDICATED;
            case 3 -> Kind.EXTERNAL;
            default -> throw new UnknownEncodingException("blobs of the kind " + number);
        };
        if (kind == Kind.DEDICATED && position != 0) {
            throw new MalformedException("a blob does not start where its sidecar file does");
        }
        return new Blob(kind, Integer.toUnsignedLong(words.get(3).getInt(slot * Integer.BYTES)), position, size);
    }

    private Nesting nesting(Ranges rows, List<ArrowBuf> words, int count, Decoding decoding) {
        if (count != rows.total()) {
            throw new MalformedException("the descriptions of blobs are incomplete");
        }
        Nesting nesting = new Nesting(leaf, count, decoding);
        long at = 0;
        for (PageList.Share share : pages.share(rows, 1)) {
            LevelKey key = key(share.page());
            for (int row = 0; row < share.rows().total(); row++, at += Long.BYTES) {
                long levels = words.get(1).getLong(at) == 0 ? words.get(0).getLong(at) : 0;
                if (levels >>> Integer.SIZE != 0) {
                    throw new MalformedException("a blob has impossible levels");
                }
                nesting.add(key, (int) levels & 0xffff, (int) levels >>> Short.SIZE);
            }
        }
        return nesting;
    }

    /**
     * Lance gives all pages the layers of the first batch that it was handed, so they may deny the nulls of a later one.
     * Those of a whole column can mean only one thing.
     */
    private LevelKey key(int page) {
        List<PageProtos.Layer> layers = layout(pages, page).getBlob().getLayersList();
        return new LevelKey(
                layers.equals(List.of(PageProtos.Layer.VALID_ITEM)) ? List.of(PageProtos.Layer.NULLABLE_ITEM) : layers,
                leaf);
    }
}
