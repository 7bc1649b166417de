package dev.sarissa.internal.metadata;

import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.Envelope;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.object.ObjectKind;
import dev.sarissa.spi.ObjectStore;
import java.util.Optional;

/** The one object at a fixed path, which says which table lives at a location. */
public final class Identity {
    private Identity() {}

    public static Optional<ObjectId> read(ObjectStore store) {
        return store.read(Layout.IDENTITY).map(bytes -> open(store.location(), bytes));
    }

    public static ObjectId open(String location, byte[] bytes) {
        return Envelope.open(location, Layout.IDENTITY, ObjectKind.IDENTITY, bytes, Decoder::id);
    }

    public static byte[] seal(ObjectId tableId) {
        return Envelope.seal(Layout.IDENTITY, ObjectKind.IDENTITY, new Encoder().id(tableId));
    }
}
