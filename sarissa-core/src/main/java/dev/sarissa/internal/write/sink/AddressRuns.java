package dev.sarissa.internal.write.sink;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.metadata.model.Fragment;
import org.roaringbitmap.RoaringBitmap;

/** Cuts a sequence of row addresses into runs, each of which ascends within one fragment and so can be one patch. */
public final class AddressRuns {
    private long fragmentId = -1;
    private int lastOffset;
    private RoaringBitmap rows = new RoaringBitmap();

    /** Rows of one fragment. */
    public record Run(long fragmentId, RoaringBitmap rows) {}

    /** Refuses values that are not one for each address, and returns their number. */
    public static int checkCount(long[] addresses, int values) {
        if (addresses.length != values) {
            throw new InvalidInputException("There are %d row addresses, but %d values. Give one for each."
                    .formatted(addresses.length, values));
        }
        return values;
    }

    /** Adds addresses from {@code start} on for as long as they continue the run, and returns where that ends. */
    public int extend(long[] addresses, int start) {
        int next = start;
        for (; next < addresses.length; next++) {
            long id = Fragment.idOf(addresses[next]);
            int offset = Fragment.offsetOf(addresses[next]);
            if (fragmentId >= 0 && (id != fragmentId || offset <= lastOffset)) {
                break;
            }
            fragmentId = id;
            lastOffset = offset;
            rows.add(offset);
        }
        return next;
    }

    /** The run so far. */
    public Run current() {
        return new Run(fragmentId, rows);
    }

    /** Returns the run so far, and starts the next. */
    public Run cut() {
        Run run = current();
        fragmentId = -1;
        rows = new RoaringBitmap();
        return run;
    }
}
