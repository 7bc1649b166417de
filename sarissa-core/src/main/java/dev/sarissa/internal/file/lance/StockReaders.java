package dev.sarissa.internal.file.lance;

import dev.sarissa.internal.file.lance.decode.FileField;
import dev.sarissa.internal.file.lance.decode.FileMetadata;
import dev.sarissa.internal.file.lance.proto.PageProtos.Layer;
import dev.sarissa.internal.file.lance.proto.PageProtos.PageLayout;
import java.util.stream.Stream;

/** Finds what Lance's own readers get wrong in a sound file, and so must not be exported. */
final class StockReaders {
    private StockReaders() {}

    /**
     * Up to Lance 7 they return wrong values, or abort, for a null struct above a list in a page of wide or sparse
     * values.
     */
    static boolean misreadStructs(FileMetadata file, FileField column) {
        return layouts(file, column)
                .anyMatch(layout -> layout.getFullZip().getLayersList().stream()
                        .dropWhile(layer -> layer == Layer.VALID_ITEM || layer == Layer.NULLABLE_ITEM)
                        .anyMatch(layer -> layer == Layer.NULLABLE_ITEM));
    }

    /** They abort on a page of vectors whose items are all null, as Lance 7 writes it, or take the vectors for null. */
    static boolean misreadVectors(FileMetadata file, FileField column) {
        return layouts(file, column)
                .anyMatch(layout -> layout.getMiniBlock().getValues().hasConstant()
                        || layout.getFullZip().getValues().hasConstant());
    }

    private static Stream<PageLayout> layouts(FileMetadata file, FileField column) {
        return file.pages(column).map(page -> FileMetadata.encoding(page.getEncoding(), PageLayout.parser()));
    }
}
