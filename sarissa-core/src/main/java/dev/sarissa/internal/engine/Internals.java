package dev.sarissa.internal.engine;

import dev.sarissa.Table;
import dev.sarissa.internal.context.Handles;
import dev.sarissa.internal.context.TableContext;

/** What Sarissa's own services need of a session, beyond the API. */
public final class Internals {
    private Internals() {}

    public static TableContext context(Table table) {
        return Handles.unwrap(table, EngineTable.class).context();
    }
}
