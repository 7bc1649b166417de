package dev.sarissa.internal.maintenance.compaction;

import static java.util.Objects.requireNonNull;

import dev.sarissa.ConflictException;
import dev.sarissa.RowMap;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Addresses;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.write.Placement;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Translates addresses by following forwarding entries. It loads only the row maps that the addresses pass through. */
public final class AddressMap implements RowMap {
    private final RootContent source;
    private final RootContent target;

    public AddressMap(RootContent source, RootContent target) {
        if (source.header().epoch() != target.header().epoch()) {
            throw new ConflictException(
                    "The table was restored or overwritten after version %d, so its addresses cannot be translated. Rebuild the index."
                            .formatted(source.root().version()));
        }
        this.source = source;
        this.target = target;
    }

    @Override
    public long targetVersion() {
        return target.root().version();
    }

    @Override
    public long translate(long rowAddress) {
        return translate(new long[] {rowAddress})[0];
    }

    @Override
    public long[] translate(long[] rowAddresses) {
        Map<Long, Translation> translations = new HashMap<>();
        Addresses.byFragment(rowAddresses).forEach((id, offsets) -> translations.put(id, translate(id, offsets)));
        return Arrays.stream(rowAddresses)
                .map(address ->
                        requireNonNull(translations.get(Fragment.idOf(address))).of(Fragment.offsetOf(address)))
                .toArray();
    }

    /** The new address of each of the sorted offsets. */
    private static final class Translation {
        private final int[] offsets;
        private final long[] addresses;

        Translation(RoaringBitmap rows) {
            offsets = rows.toArray();
            addresses = new long[offsets.length];
            Arrays.fill(addresses, DELETED);
        }

        long of(int offset) {
            return addresses[Arrays.binarySearch(offsets, offset)];
        }
    }

    private Translation translate(long fragmentId, RoaringBitmap offsets) {
        Addresses.check(source.root().version(), fragmentId, offsets, source.fragment(fragmentId));
        Translation translation = new Translation(offsets);
        Placement all =
                new Placement(fragmentId, offsets, RoaringBitmap.bitmapOfRange(0, offsets.getLongCardinality()));
        for (Placement now : all.follow(target, hop -> {})) {
            IntIterator positions = now.fileRows().getIntIterator();
            for (int row : now.rows()) {
                translation.addresses[positions.next()] = Fragment.address(now.fragmentId(), row);
            }
        }
        return translation;
    }
}
