package dev.sarissa.internal.metadata;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.types.ColumnTypes;

/** Reads schemas from storage, and refuses those that no writer can have made. */
public final class StoredSchema {
    private StoredSchema() {}

    /** A job's inputs or outputs. Format 1 stored their indexes too, for which only the table's schema counts. */
    public static TableSchema readColumns(Decoder in) {
        return checkStorable(new TableSchema(TableSchema.readColumns(in).columns().stream()
                .map(column -> new Column(column.id(), column.field()))
                .toList()));
    }

    /** Columns must have names, and types that a data file can hold. */
    private static TableSchema checkStorable(TableSchema schema) {
        for (Column column : schema.columns()) {
            if (column.field().getName() == null) {
                throw new MalformedException("one of its columns has no name");
            }
            try {
                ColumnTypes.checkStorable(column.field());
            } catch (InvalidInputException e) {
                throw new MalformedException("its column '%s' has an impossible type".formatted(column.name()), e);
            }
        }
        return schema;
    }

    /** A table's columns, each of which also has a name and an id of its own. */
    static TableSchema readTable(Decoder in) {
        TableSchema schema = checkStorable(TableSchema.read(in));
        for (Column column : schema.columns()) {
            if (column.id() <= Column.ROW_ID.id()
                    || !column.equals(schema.find(column.id()))
                    || !column.equals(schema.find(column.name()))) {
                throw new MalformedException("its column '%s' has the name or id of another".formatted(column.name()));
            }
        }
        return schema;
    }
}
