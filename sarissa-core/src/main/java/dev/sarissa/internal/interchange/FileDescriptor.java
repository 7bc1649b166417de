package dev.sarissa.internal.interchange;

import dev.sarissa.internal.data.Checksums;
import dev.sarissa.internal.lance.FileChecks;
import dev.sarissa.internal.lance.Footer;
import dev.sarissa.internal.model.DataFile;
import dev.sarissa.internal.object.MalformedException;
import dev.sarissa.internal.store.ObjectStore;
import java.util.ArrayList;
import java.util.List;

/** What a data file says of itself. Reading it takes a few small requests, and not Lance's library. */
record FileDescriptor(List<LanceField> fields, long rows) {
    private static final int SCHEMA = 1;
    private static final int ROWS = 2;
    private static final int SCHEMA_FIELDS = 1;

    static FileDescriptor read(ObjectStore store, DataFile file) {
        FileChecks.beforeRead(store, file);
        MessageReader in = new MessageReader(Footer.read(store, file).descriptor(store, file));
        List<LanceField> fields = new ArrayList<>();
        long rows = 0;
        try {
            for (int field = in.next(); field != 0; field = in.next()) {
                if (field == ROWS) {
                    rows = in.number();
                } else if (field == SCHEMA) {
                    MessageReader schema = in.message();
                    while (schema.next() == SCHEMA_FIELDS) {
                        fields.add(LanceField.read(schema.message()));
                    }
                }
            }
            if (rows < 0 || rows > Integer.MAX_VALUE) {
                throw new MalformedException("it claims more rows than a fragment can have");
            }
        } catch (MalformedException e) {
            throw Checksums.corrupt(store, file, "is damaged: " + e.getMessage());
        }
        return new FileDescriptor(fields, rows);
    }
}
