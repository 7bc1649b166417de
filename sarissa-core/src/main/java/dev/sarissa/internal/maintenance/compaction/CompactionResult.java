package dev.sarissa.internal.maintenance.compaction;

import dev.sarissa.Compaction;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.metadata.Effect;
import java.util.SortedMap;

/** What a task wrote, and how it enters the table. */
interface CompactionResult extends Compaction.Result {
    TableAddress table();

    ReadVersions readVersions();

    long startMillis();

    /**
     * Applies the result, or does nothing if another compaction or a restore has made it pointless.
     *
     * @param columnVersions the version that each patched column has now
     */
    Effect applyTo(Draft draft, SortedMap<Integer, Long> columnVersions);
}
