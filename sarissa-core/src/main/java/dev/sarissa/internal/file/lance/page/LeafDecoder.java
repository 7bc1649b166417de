package dev.sarissa.internal.file.lance.page;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.file.lance.decode.Decoding;
import dev.sarissa.internal.file.lance.decode.PageList;
import dev.sarissa.internal.file.lance.decode.UnknownEncodingException;
import dev.sarissa.internal.file.lance.decode.ValueSink;
import dev.sarissa.internal.file.lance.proto.FileProtos.ColumnMetadata;
import dev.sarissa.internal.file.lance.range.FileBytes;
import dev.sarissa.internal.file.lance.range.Ranges;
import dev.sarissa.internal.file.lance.range.Rounds;
import dev.sarissa.internal.storage.object.ObjectCache;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads rows of one physical column, in a round for the indexes that are not cached and one for the rows. Thread-safe. */
final class LeafDecoder implements LeafReader {
    /** With more runs than this in a page, their size is taken to be in proportion to that of the span that they lie in. */
    private static final int MEASURED_RUNS_MAX = 256;

    /** On a distant store, a scan that waits for one index fetches those of this many pages. */
    private static final int INDEXES_AHEAD = 16;

    /** Buffers are made this much larger than their estimate, since growing one copies it. */
    private static final double SLACK = 1.1;

    private final Leaf leaf;
    private final PageList described;
    private final AtomicReferenceArray<Page> pages;
    private final ObjectCache cache;
    private final long entriesPerRow;
    private final int lists;

    LeafDecoder(Leaf leaf, ColumnMetadata column, long rows, ObjectCache cache) {
        this.leaf = leaf;
        this.cache = cache;
        described = new PageList(column);
        pages = new AtomicReferenceArray<>(described.count());
        entriesPerRow = leaf.entriesPerSlot(0);
        lists = (int)
                IntStream.range(0, leaf.layers().size()).filter(leaf::isList).count();
        if (IntStream.range(0, leaf.layers().size())
                .anyMatch(layer -> leaf.isList(layer) && leaf.entriesPerSlot(layer) > 1)) {
            throw new UnknownEncodingException("a fixed-size list of structs within a list");
        }
        described.requireRows(rows * entriesPerRow);
    }

    private Page page(int number) {
        if (pages.get(number) == null) {
            pages.compareAndSet(number, null, Page.of(described.get(number), leaf));
        }
        return pages.get(number);
    }

    @Override
    public void read(Ranges rows, Decoding decoding, Consumer<Decoded> use) {
        Rounds rounds = decoding.rounds();
        List<Part> parts = parts(rows);
        Consumer<FileBytes> decode = in -> use.accept(decode(parts, (int) rows.total(), in, decoding));
        if (parts.stream().allMatch(part -> part.index != null || part.needsNoRoundForIndex(rounds))) {
            want(parts, decoding);
            rounds.then(decode);
        } else {
            parts.forEach(part -> part.fetchIndex(rounds));
            rounds.then(in -> {
                want(parts, decoding);
                rounds.then(decode);
            });
        }
    }

    @Override
    public void measure(Ranges rows, Decoding decoding, LongConsumer bytes) {
        Rounds rounds = decoding.rounds();
        List<Part> parts = parts(rows);
        int last = -1;
        for (Part part : parts) {
            if (part.index == null && (!part.isWhole() || part.page.size() == null)) {
                part.fetchIndex(rounds);
                last = part.share.page();
            }
        }
        for (int ahead = 1; last >= 0 && rounds.isDistant() && ahead < INDEXES_AHEAD; ahead++) {
            if (last + ahead < described.count()) {
                new Part(new PageList.Share(last + ahead, new Ranges())).fetchIndex(rounds);
            }
        }
        rounds.then(in -> bytes.accept(bytes(parts)));
    }

    private List<Part> parts(Ranges rows) {
        List<Part> parts = new ArrayList<>(1);
        described.share(rows, entriesPerRow).forEach(share -> parts.add(new Part(share)));
        return parts;
    }

    private static Page.Size size(List<Part> parts) {
        Page.Size size = Page.Size.NONE;
        for (Part part : parts) {
            size = size.plus(part.size());
        }
        return size;
    }

    private long bytes(List<Part> parts) {
        Page.Size size = size(parts);
        double bytes = size.values() * leaf.shape().fixedBytes() + (leaf.shape().varies() ? size.varyingBytes() : 0);
        for (Part part : parts) {
            bytes += (double) part.share.rows().total() * lists * Integer.BYTES;
        }
        return (long) bytes;
    }

    private void want(List<Part> parts, Decoding decoding) {
        decoding.budget().foresee(bytes(parts));
        for (Part part : parts) {
            if (part.index == null) {
                part.page.buffers.want(buffer -> true, decoding.rounds());
            } else {
                part.index.want(part.share.rows(), decoding.rounds());
            }
        }
    }

    private Decoded decode(List<Part> parts, int rows, FileBytes in, Decoding decoding) {
        Page.Size size = size(parts);
        long values = lists == 0 ? rows * entriesPerRow : (long) (size.values() * SLACK);
        Nesting nesting = new Nesting(leaf, rows, decoding);
        ValueSink out = new ValueSink(leaf.shape(), values, (long) (size.varyingBytes() * SLACK), decoding);
        for (Part part : parts) {
            if (part.index == null) {
                PageBuffers buffers = part.page.buffers;
                in.focus(buffers.start(), buffers.end() - buffers.start());
                part.loadIndex(in);
            }
            requireNonNull(part.index).decode(part.share.rows(), in, nesting, out, decoding.scratch());
        }
        return new Decoded(nesting, out);
    }

    /** What one read wants of one page. It holds the page's index, whatever the cache drops. */
    private final class Part {
        private final PageList.Share share;
        private final Page page;
        private Page.@Nullable Index index;
        private Page.@Nullable Size size;

        Part(PageList.Share share) {
            this.share = share;
            page = page(share.page());
            index = page.hasIndex() ? cache.get(page, Page.Index.class) : page.index(FileBytes.NONE);
        }

        boolean isWhole() {
            return share.rows().total() == page.buffers.rows();
        }

        /** Whether the index is best fetched along with all the page's rows. */
        boolean needsNoRoundForIndex(Rounds rounds) {
            boolean isSmall = page.buffers.end() - page.buffers.start() <= FileBytes.FOCUS_BYTES_MAX;
            return rounds.isDistant() ? isSmall || isWhole() : isSmall && isWhole();
        }

        void fetchIndex(Rounds rounds) {
            if (index == null) {
                page.buffers.want(page::isIndex, rounds);
                rounds.then(this::loadIndex);
            }
        }

        void loadIndex(FileBytes in) {
            index = page.index(in);
            cache.put(page, index, index.heldBytes());
        }

        Page.Size size() {
            Ranges rows = share.rows();
            if (index == null) {
                Page.Size whole = Objects.requireNonNullElse(page.size(), Page.Size.NONE);
                return whole.times((double) rows.total() / page.buffers.rows());
            }
            if (size == null && rows.count() > MEASURED_RUNS_MAX) {
                int end = (int) rows.end(rows.count() - 1);
                size = index.size((int) rows.start(0), end).times((double) rows.total() / (end - rows.start(0)));
            } else if (size == null) {
                size = Page.Size.NONE;
                for (int run = 0; run < rows.count(); run++) {
                    size = size.plus(index.size((int) rows.start(run), (int) rows.end(run)));
                }
            }
            return size;
        }
    }
}
