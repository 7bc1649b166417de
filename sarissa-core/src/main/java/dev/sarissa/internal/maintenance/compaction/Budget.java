package dev.sarissa.internal.maintenance.compaction;

import dev.sarissa.CompactionOptions;

/** What is left of a plan's hard limits on its sources. */
final class Budget {
    private long fragments;
    private long rows;
    private long bytes;
    private boolean used;
    private boolean spent;

    Budget(CompactionOptions options) {
        fragments = options.maxSourceFragments();
        rows = options.maxSourceRows();
        bytes = options.maxSourceBytes();
    }

    /**
     * Takes this much if all of it is left. A refusal ends the plan only once something has been taken: otherwise one
     * fragment that is larger than the whole budget would stop every run before it had done anything.
     */
    boolean take(long moreFragments, long moreRows, long moreBytes) {
        if (moreFragments > fragments || moreRows > rows || moreBytes > bytes) {
            spent = used;
            return false;
        }
        fragments -= moreFragments;
        rows -= moreRows;
        bytes -= moreBytes;
        used = true;
        spent |= fragments == 0;
        return true;
    }

    /** Takes the sources of those bins that have not been counted yet. */
    boolean take(Bin... bins) {
        long moreFragments = 0;
        long moreRows = 0;
        long moreBytes = 0;
        for (Bin bin : bins) {
            if (!bin.worthwhile) {
                moreFragments += bin.sources.size();
                moreRows += bin.rows;
                moreBytes += bin.bytes;
            }
        }
        return take(moreFragments, moreRows, moreBytes);
    }

    boolean isSpent() {
        return spent;
    }
}
