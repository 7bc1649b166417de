package dev.sarissa.internal.file.lance.array;

import static dev.sarissa.internal.file.lance.decode.UnknownEncodingException.known;

import dev.sarissa.internal.file.lance.decode.FileField;
import dev.sarissa.internal.file.lance.decode.FileFooter;
import dev.sarissa.internal.file.lance.decode.FileMetadata;
import dev.sarissa.internal.file.lance.decode.PageList;
import dev.sarissa.internal.file.lance.decode.UnknownEncodingException;
import dev.sarissa.internal.file.lance.proto.ArrayProtos;
import dev.sarissa.internal.file.lance.proto.ArrayProtos.ArrayEncoding;
import dev.sarissa.internal.file.lance.proto.ArrayProtos.ColumnEncoding;
import dev.sarissa.internal.file.lance.proto.FileProtos.ColumnMetadata;
import dev.sarissa.internal.file.lance.proto.FileProtos.PageMetadata;
import dev.sarissa.internal.file.lance.range.Ranges;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;

/** The pages of one physical column. It is thread-safe. */
final class PhysicalColumn {
    /** On a distant store, a scan that waits for an index fetches that of so many times its rows, up to a bound. */
    private static final int READS_AHEAD = 16;

    private static final long ROWS_AHEAD_MAX = 128 << 10;

    private final PageList described;
    private final AtomicReferenceArray<Page> pages;

    private final long fileBytes;
    final boolean hasBlobs;

    /** A page. What is cached of it is keyed by its identity. */
    final class Page {
        final int number;
        final ArrayEncoding encoding;
        final long fileBytes = PhysicalColumn.this.fileBytes;
        private final PageMetadata metadata;

        private Page(int number) {
            this.number = number;
            metadata = described.get(number);
            encoding = FileMetadata.encoding(metadata.getEncoding(), ArrayEncoding.parser());
            for (int buffer = 0; buffer < metadata.getBufferOffsetsCount(); buffer++) {
                if (!FileFooter.isWithin(
                        metadata.getBufferOffsets(buffer), metadata.getBufferSizes(buffer), fileBytes)) {
                    throw new MalformedException("a buffer lies outside it");
                }
            }
        }

        long offset(ArrayProtos.Buffer buffer) {
            return metadata.getBufferOffsets(place(buffer));
        }

        long size(ArrayProtos.Buffer buffer) {
            return metadata.getBufferSizes(place(buffer));
        }

        private int place(ArrayProtos.Buffer buffer) {
            if (known(buffer).getOwner() != ArrayProtos.Buffer.Owner.PAGE) {
                throw new UnknownEncodingException("a buffer that pages share");
            }
            if (buffer.getNumber() < 0 || buffer.getNumber() >= metadata.getBufferOffsetsCount()) {
                throw new MalformedException("a page lacks one of its buffers");
            }
            return buffer.getNumber();
        }
    }

    /** Consecutive rows of one page, counted from its first, and the read's view of that page. */
    record Run<T>(T page, long from, long to) {}

    PhysicalColumn(FileMetadata file, FileField stored, long rows) {
        ColumnMetadata column = file.column(stored.column());
        described = new PageList(column);
        pages = new AtomicReferenceArray<>(described.count());

        fileBytes = file.source().file().bytes();
        hasBlobs = hasBlobs(FileMetadata.encoding(column.getEncoding(), ColumnEncoding.parser()));
        described.requireRows(rows);
        if (hasBlobs && !stored.isBlob()) {
            throw new MalformedException("it has blobs where '%s' should be".formatted(stored.name()));
        }
    }

    private static boolean hasBlobs(ColumnEncoding encoding) {
        return switch (known(encoding).getKindCase()) {
            case VALUES -> {
                known(encoding.getValues());
                yield false;
            }
            case ZONE_INDEX -> hasBlobs(known(encoding.getZoneIndex()).getInner());
            case BLOBS -> {
                if (hasBlobs(known(encoding.getBlobs()).getInner())) {
                    throw new UnknownEncodingException("blobs within blobs");
                }
                yield true;
            }
            case KIND_NOT_SET -> throw new MalformedException("a column has no encoding");
        };
    }

    int pageCount() {
        return described.count();
    }

    Page page(int number) {
        if (pages.get(number) == null) {
            pages.compareAndSet(number, null, new Page(number));
        }
        return pages.get(number);
    }

    /** Cuts rows, which the column must have, at the edges of pages. It opens each page that they lie in once. */
    <T> List<Run<T>> runs(Ranges rows, Function<Page, T> open) {
        List<Run<T>> runs = new ArrayList<>(rows.count());
        for (PageList.Share share : described.share(rows, 1)) {
            T opened = open.apply(page(share.page()));
            for (int run = 0; run < share.rows().count(); run++) {
                runs.add(new Run<>(opened, share.rows().start(run), share.rows().end(run)));
            }
        }
        return runs;
    }

    /** The rows whose index is best fetched along with that of these. Scattered rows are no scan, and have none. */
    Ranges ahead(Ranges rows, Fetch fetch) {
        Ranges ahead = new Ranges();
        if (fetch.isWaiting() && fetch.rounds().isDistant() && rows.total() > 1) {
            long end = rows.end(rows.count() - 1);
            if (end - rows.start(0) <= 2 * rows.total()) {
                long count = Math.min(ROWS_AHEAD_MAX, READS_AHEAD * rows.total());
                ahead.add(end, Math.min(described.rows(), end + count));
            }
        }
        return ahead;
    }
}
