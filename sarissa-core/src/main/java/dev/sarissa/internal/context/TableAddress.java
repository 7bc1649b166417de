package dev.sarissa.internal.context;

import dev.sarissa.Session;
import dev.sarissa.internal.storage.object.ObjectId;
import java.io.Serializable;

/** Names a table for a task that runs elsewhere. The id tells it from any other table that is ever at the location. */
public record TableAddress(String location, ObjectId id) implements Serializable {
    /** The table in a session. It reads nothing. */
    public TableContext in(Session session) {
        return TableFinder.class.cast(session).resolve(this);
    }

    /** The side of a {@link Session} that tasks use. */
    public interface TableFinder {
        TableContext resolve(TableAddress address);
    }
}
