package dev.sarissa.internal.history;

import dev.sarissa.RowMap;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.lineage.AddressMap;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Fragment;
import java.util.Collection;
import org.roaringbitmap.RoaringBitmap;

/** Tells which rows of a later version are which of an earlier one. It is for one thread. */
public interface Pairing {
    /** Both versions must be retained. */
    static Pairing of(TableContext table, RootContent earlier, RootContent later) {
        return hasLineage(earlier, later)
                ? new LineagePairing(table, earlier, later, ReadVersions.of(earlier.root()))
                : new RowIdPairing(table, earlier, later);
    }

    /** Whether the later version still has the row maps and traces since the earlier. Cleanup keeps none for a tag. */
    static boolean hasLineage(RootContent earlier, RootContent later) {
        return earlier.header().epoch() == later.header().epoch()
                && earlier.root().version() >= later.root().retention().floor();
    }

    /** Translates the addresses of one version to a later one. */
    static RowMap rowMap(TableContext table, RootContent earlier, RootContent later) {
        return new AddressMap(
                earlier,
                later,
                hasLineage(earlier, later) ? null : new RowIdPairing(table, earlier, later)::whereabouts);
    }

    /** Where to look: the later version's fragments that may have new rows or other cells in these columns, and the earlier one's that may have lost rows. */
    TouchedFragments touched(Collection<Integer> fieldIds);

    /** The past of a fragment of the later version, in some columns. */
    Descent descent(long fragmentId, Fragment fragment, Collection<Integer> fieldIds);

    /** The live rows of a fragment of the earlier version that the later one lacks. */
    RoaringBitmap lost(long fragmentId, Fragment fragment);
}
