package dev.sarissa.internal.file.lance.array;

import static dev.sarissa.internal.file.lance.decode.UnknownEncodingException.known;

import dev.sarissa.internal.file.lance.decode.FileFooter;
import dev.sarissa.internal.file.lance.decode.FileMetadata;
import dev.sarissa.internal.file.lance.decode.PageList;
import dev.sarissa.internal.file.lance.decode.RowRuns;
import dev.sarissa.internal.file.lance.decode.UnknownEncodingException;
import dev.sarissa.internal.file.lance.proto.ArrayProtos;
import dev.sarissa.internal.file.lance.proto.ArrayProtos.ArrayEncoding;
import dev.sarissa.internal.file.lance.proto.ArrayProtos.ColumnEncoding;
import dev.sarissa.internal.file.lance.proto.FileProtos.ColumnMetadata;
import dev.sarissa.internal.file.lance.proto.FileProtos.PageMetadata;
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
    private final boolean hasBlobs;

    /** A page. What is cached of it is keyed by its identity. */
    final class Page {
        private final int number;
        private final PageMetadata metadata;
        private final ArrayEncoding encoding;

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

        int number() {
            return number;
        }

        ArrayEncoding encoding() {
            return encoding;
        }

        long fileBytes() {
            return fileBytes;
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

    PhysicalColumn(FileMetadata file, int number) {
        ColumnMetadata column = file.column(number);
        described = new PageList(column);
        pages = new AtomicReferenceArray<>(described.count());

        fileBytes = file.source().file().bytes();
        hasBlobs = hasBlobs(FileMetadata.encoding(column.getEncoding(), ColumnEncoding.parser()));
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

    boolean hasBlobs() {
        return hasBlobs;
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

    void requireRows(long rows) {
        described.requireRows(rows);
    }

    /** Cuts rows, which the column must have, at the edges of pages. It opens each page that they lie in once. */
    <T> List<Run<T>> runs(RowRuns rows, Function<Page, T> open) {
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
    RowRuns ahead(RowRuns rows, Fetch fetch) {
        RowRuns ahead = new RowRuns();
        if (fetch.isWaiting() && fetch.rounds().isDistant() && rows.rows() > 1) {
            long end = rows.end(rows.count() - 1);
            if (end - rows.start(0) <= 2 * rows.rows()) {
                long count = Math.min(ROWS_AHEAD_MAX, READS_AHEAD * rows.rows());
                ahead.add(end, Math.min(described.rows(), end + count));
            }
        }
        return ahead;
    }
}
