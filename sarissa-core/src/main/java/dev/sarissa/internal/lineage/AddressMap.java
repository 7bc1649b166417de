package dev.sarissa.internal.lineage;

import dev.sarissa.ConflictException;
import dev.sarissa.RowMap;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Addresses;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.tree.Entry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Translates the addresses of one version to a later one. It loads only the row maps that they pass through. */
public final class AddressMap implements RowMap {
    private final RootContent source;
    private final RootContent target;
    private final @Nullable Function<Placement, Stream<Placement>> search;

    /** {@code search} finds the live rows of a placement in the target, and is null if the row maps lead there. */
    public AddressMap(RootContent source, RootContent target, @Nullable Function<Placement, Stream<Placement>> search) {
        if (source.header().epoch() != target.header().epoch()) {
            throw new ConflictException(
                    "The table was restored or overwritten after version %d, so its addresses cannot be translated. Rebuild the index."
                            .formatted(source.root().version()));
        }
        this.source = source;
        this.target = target;
        this.search = search;
    }

    @Override
    public long targetVersion() {
        return target.root().version();
    }

    @Override
    public long translate(long rowAddress) {
        return translate(new long[] {rowAddress})[0];
    }

    /** The distinct addresses, in order, take the part of a file: a placement's file rows say which of them it holds. */
    @Override
    public long[] translate(long[] rowAddresses) {
        long[] sorted = new long[rowAddresses.length];
        int count = 0;
        List<Entry<Placement>> starts = new ArrayList<>();
        for (Map.Entry<Long, RoaringBitmap> rows :
                Addresses.byFragment(rowAddresses).entrySet()) {
            long id = rows.getKey();
            Addresses.check(source.root().version(), id, rows.getValue(), source.fragment(id));
            starts.add(new Entry<>(id, Placement.of(id, rows.getValue(), count)));
            for (int offset : rows.getValue()) {
                sorted[count++] = signed(Fragment.address(id, offset));
            }
        }
        long[] translated = new long[count];
        Arrays.fill(translated, DELETED);
        Consumer<Placement> arrive = live -> {
            IntIterator positions = live.fileRows().getIntIterator();
            for (int offset : live.rows()) {
                translated[positions.next()] = Fragment.address(live.fragmentId(), offset);
            }
        };
        if (search != null) {
            starts.stream().map(Entry::value).flatMap(search).forEach(arrive);
        } else {
            Lineage.follow(target, starts.stream(), (id, fragment, arrivals) -> {
                RoaringBitmap deleted = target.storage().load(fragment.deleted());
                arrivals.forEach(arrival -> arrive.accept(arrival.without(deleted)));
            });
        }
        return Arrays.stream(rowAddresses)
                .map(address -> translated[Arrays.binarySearch(sorted, 0, translated.length, signed(address))])
                .toArray();
    }

    /** Addresses are unsigned. These numbers have their order. */
    private static long signed(long address) {
        return address ^ Long.MIN_VALUE;
    }
}
