package dev.sarissa.internal.engine;

import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.internal.context.Handles;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.spi.ObjectStore;

/** What Sarissa's own services need of a session, beyond the API. */
public final class Internals {
    private Internals() {}

    /** The session's store at a location, which need not hold a table. */
    public static ObjectStore store(Session session, String location) {
        return Handles.unwrap(session, Engine.class).store(location);
    }

    public static TableContext context(Table table) {
        return Handles.unwrap(table, EngineTable.class).context();
    }
}
