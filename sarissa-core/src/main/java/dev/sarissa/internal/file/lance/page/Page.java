package dev.sarissa.internal.file.lance.page;

import static dev.sarissa.internal.file.lance.decode.UnknownEncodingException.known;

import dev.sarissa.internal.file.lance.decode.FileMetadata;
import dev.sarissa.internal.file.lance.decode.Scratch;
import dev.sarissa.internal.file.lance.decode.UnknownEncodingException;
import dev.sarissa.internal.file.lance.decode.ValueShape;
import dev.sarissa.internal.file.lance.decode.ValueSink;
import dev.sarissa.internal.file.lance.proto.FileProtos.PageMetadata;
import dev.sarissa.internal.file.lance.proto.PageProtos.Layer;
import dev.sarissa.internal.file.lance.proto.PageProtos.PageLayout;
import dev.sarissa.internal.file.lance.range.FileBytes;
import dev.sarissa.internal.file.lance.range.Ranges;
import dev.sarissa.internal.file.lance.range.Rounds;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Consecutive rows of a leaf, as the file's metadata describes them. It is immutable. */
abstract class Page {
    final PageBuffers buffers;
    final ValueShape shape;
    final LevelKey key;

    Page(PageBuffers buffers, Leaf leaf, List<Layer> layers) {
        this.buffers = buffers;
        shape = leaf.shape();
        key = new LevelKey(layers, leaf);
    }

    static Page of(PageMetadata metadata, Leaf leaf) {
        return of(FileMetadata.encoding(metadata.getEncoding(), PageLayout.parser()), metadata, leaf);
    }

    private static Page of(PageLayout layout, PageMetadata metadata, Leaf leaf) {
        PageBuffers buffers = new PageBuffers(metadata);
        return switch (known(layout).getLayoutCase()) {
            case MINI_BLOCK -> new MiniBlockPage(known(layout.getMiniBlock()), buffers, leaf);
            case FULL_ZIP -> new FullZipPage(known(layout.getFullZip()), buffers, leaf);
            case CONSTANT -> new ConstantPage(known(layout.getConstant()), buffers, leaf);
            case BLOB -> {
                if (!leaf.describesBlobs()) {
                    throw new MalformedException("a column has blobs where it should have values");
                }
                yield of(known(layout.getBlob()).getDescriptions(), metadata, leaf);
            }
            case SPARSE, LAYOUT_NOT_SET ->
                throw new UnknownEncodingException(
                        "the page layout " + layout.getLayoutCase().name().toLowerCase(Locale.ROOT));
        };
    }

    /** The size of all its rows, or null if only its index tells. */
    abstract @Nullable Size size();

    /** Whether {@link #index} reads one of the buffers. */
    abstract boolean isIndex(int buffer);

    final boolean hasIndex() {
        for (int buffer = 0; buffer < buffers.count(); buffer++) {
            if (isIndex(buffer)) {
                return true;
            }
        }
        return false;
    }

    abstract Index index(FileBytes in);

    /** The page with what it takes to find any row in it. It is immutable, and is cached. */
    interface Index {
        long heldBytes();

        /** About what a run of rows takes. */
        Size size(int from, int to);

        /** Asks for what {@link #decode} reads. */
        void want(Ranges rows, Rounds rounds);

        void decode(Ranges rows, FileBytes in, Nesting nesting, ValueSink out, Scratch scratch);
    }

    /**
     * What some rows take once they are decoded.
     *
     * @param values the leaf's slots
     * @param varyingBytes their bytes if those vary, and otherwise anything
     */
    record Size(double values, double varyingBytes) {
        static final Size NONE = new Size(0, 0);

        Size plus(Size other) {
            return new Size(values + other.values, varyingBytes + other.varyingBytes);
        }

        Size times(double factor) {
            return new Size(values * factor, varyingBytes * factor);
        }
    }
}
