package dev.sarissa.internal.commit;

import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.storage.object.Decoder;

/** Makes a change from what {@link Change#encode} gave. */
@FunctionalInterface
public interface ChangeReader {
    /** Throws {@link MalformedException} for an operation that has no such form. */
    Change read(Operation operation, Decoder in, TableStorage storage);
}
