package dev.sarissa.internal.write;

import dev.sarissa.Session;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.work.WorkerPool;
import java.io.Serializable;

/** Reads one data file, and writes something that describes it. */
interface FileTask extends WorkerPool.Task {
    TableAddress table();

    Target target();

    Built execute(TableContext context);

    @Override
    default Built execute(Session session) {
        return execute(table().in(session));
    }

    /**
     * What a task builds.
     *
     * @param part tells apart the things that one file can have
     */
    record Target(ObjectId file, String part) implements Serializable {}

    /** A task's result. */
    interface Built extends WorkerPool.Result {
        Target target();
    }
}
