package dev.sarissa.internal.maintenance.compaction;

import dev.sarissa.Compaction;
import dev.sarissa.Session;
import dev.sarissa.internal.context.TableContext;

/** A task that can also run on a table that the caller already has. */
interface CompactionTask extends Compaction.Task {
    PlanContext context();

    CompactionResult execute(TableContext table);

    @Override
    default Compaction.Result execute(Session session) {
        return execute(context().table().in(session));
    }
}
