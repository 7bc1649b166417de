package dev.sarissa.internal.commit;

import java.util.Set;
import java.util.TreeSet;
import org.roaringbitmap.RoaringBitmap;

/** What a change has read or written, beside the header. */
final class Footprint {
    /** Above this many fragments, a change is worth more than the small commits that race it. */
    private static final int LARGE_FRAGMENTS = 1024;

    final RoaringBitmap fragments = new RoaringBitmap();
    final Set<Integer> fields = new TreeSet<>();

    /** The columns whose marks it has searched, and so depends on in every fragment. */
    final Set<Integer> searchedFields = new TreeSet<>();

    final Set<Long> jobs = new TreeSet<>();

    /** The slots of keys in which it has found no claim, and has left none. */
    final Set<Long> unclaimedSlots = new TreeSet<>();

    boolean allFields;

    /** Whether a small change should be applied again after an append. A large one is not worth that. */
    boolean appends;

    /** Whether the change must simply be applied again if anything else has happened. */
    boolean everything;

    void add(long fragmentId) {
        fragments.add((int) fragmentId);
    }

    boolean isLarge() {
        return fragments.getLongCardinality() > LARGE_FRAGMENTS;
    }
}
