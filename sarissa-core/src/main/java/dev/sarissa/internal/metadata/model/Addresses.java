package dev.sarissa.internal.metadata.model;

import dev.sarissa.InvalidInputException;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A caller's row addresses, as the offsets in each fragment. */
public final class Addresses {
    private Addresses() {}

    public static SortedMap<Long, RoaringBitmap> byFragment(long[] addresses) {
        SortedMap<Long, RoaringBitmap> offsets = new TreeMap<>();
        for (long address : addresses) {
            add(offsets, address);
        }
        return offsets;
    }

    public static void add(Map<Long, RoaringBitmap> offsets, long address) {
        offsets.computeIfAbsent(Fragment.idOf(address), id -> new RoaringBitmap())
                .add(Fragment.offsetOf(address));
    }

    /** Refuses rows that a version lacks. {@code fragment} is null if it lacks them all. */
    public static void check(long version, long fragmentId, RoaringBitmap offsets, @Nullable Fragment fragment) {
        check(version, fragmentId, offsets, fragment == null ? 0 : fragment.rows());
    }

    /** The same for a caller that knows only a fragment's size. */
    public static void check(long version, long fragmentId, RoaringBitmap offsets, int fragmentRows) {
        if (Integer.toUnsignedLong(offsets.last()) >= fragmentRows) {
            throw noRow(version, fragmentId, offsets.last());
        }
    }

    public static InvalidInputException noRow(long version, long fragmentId, int offset) {
        return new InvalidInputException(
                "Version %d has no row at offset %d of fragment %d. Use the version that the addresses came from."
                        .formatted(version, Integer.toUnsignedLong(offset), fragmentId));
    }
}
