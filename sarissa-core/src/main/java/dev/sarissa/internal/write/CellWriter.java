package dev.sarissa.internal.write;

import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.WrittenCells;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.write.sink.AddressRuns;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;

/** Writes new values of one column by row address. */
final class CellWriter {
    private final PartWriter parts;
    private final AddressRuns runs = new AddressRuns();

    CellWriter(TableContext table, Column column, Supplier<ObjectId> ids) {
        parts = new PartWriter(table, List.of(column), ids);
    }

    void write(long[] addresses, FieldVector values) {
        // A vector of an extension type may give the field of its storage, under any name.
        Field given = values.getField();
        Field named = new Field(values.getName(), given.getFieldType(), given.getChildren());
        if (parts.isFull(addresses.length)) {
            cutRun();
        }
        parts.fileFor(addresses.length)
                .write(new VectorSchemaRoot(List.of(named), List.of(values), values.getValueCount()));
        for (int next = runs.extend(addresses, 0); next < addresses.length; next = runs.extend(addresses, next)) {
            cutRun();
        }
    }

    private void cutRun() {
        AddressRuns.Run run = runs.cut();
        if (!run.rows().isEmpty()) {
            parts.place(run.fragmentId(), run.rows());
        }
    }

    List<WrittenCells> finish() {
        cutRun();
        return parts.finish();
    }

    /** Removes every file, finished or not. */
    void discard() {
        parts.discard();
    }
}
