package dev.sarissa.internal.write;

import dev.sarissa.ConflictException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.types.Names;
import dev.sarissa.types.PlainTypes;
import dev.sarissa.work.StructPaths;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;

/** Adding, renaming and dropping a column. Each changes the root alone. */
public final class SchemaChanges {
    private SchemaChanges() {}

    public static Change add(Content read, Field given) {
        Field field = PlainTypes.of(given);
        Names.checkAdded(field);
        boolean wasFree = read.schema().find(field.getName()) == null;
        return Change.of(Operation.ADD_COLUMN, field.getName(), draft -> {
            checkFree(draft, field.getName(), wasFree);
            add(draft, field);
            return Effect.NONE;
        });
    }

    /** Adds a column whose name is free, and returns its id. */
    public static int add(Draft draft, Field field) {
        StructPaths.checkBeside(draft.schema().fields(), field);
        return addBack(draft, field);
    }

    /** The same for a column that the table once had, which may have stood beside a struct's field of the same name. */
    public static int addBack(Draft draft, Field field) {
        TableSchema schema = draft.schema();
        int id = draft.header().nextFieldId();
        List<Column> columns = new ArrayList<>(schema.columns());
        columns.add(new Column(id, field));
        draft.setSchema(schema.withColumns(columns), Math.incrementExact(id));
        return id;
    }

    public static Change rename(Content read, String name, String newName) {
        Names.checkColumn(newName);
        int id = read.schema().require(name).id();
        boolean wasFree = read.schema().find(newName) == null;
        return Change.of(Operation.RENAME_COLUMN, name + " to " + newName, draft -> {
            Column renamed = current(draft, read, id, name).named(newName);
            checkFree(draft, newName, wasFree);
            StructPaths.checkBeside(without(draft, id).fields(), renamed.field());
            draft.setSchema(draft.schema().with(renamed), draft.header().nextFieldId());
            return Effect.NONE;
        });
    }

    public static Change drop(Content read, String name) {
        int id = read.schema().require(name).id();
        if (read.header().config().clusterFields().contains(id)) {
            throw new InvalidInputException("'%s' is a cluster column, and cannot be dropped.".formatted(name));
        }
        return Change.of(Operation.DROP_COLUMN, name, draft -> {
            current(draft, read, id, name);
            if (draft.schema().columns().size() == 1) {
                throw new InvalidInputException("'%s' is the table's only column. Add another first.".formatted(name));
            }
            draft.setSchema(without(draft, id), draft.header().nextFieldId());
            draft.dropManifest(id);
            return Effect.NONE;
        });
    }

    private static TableSchema without(Draft draft, int fieldId) {
        TableSchema schema = draft.schema();
        return schema.withColumns(schema.columns().stream()
                .filter(column -> column.id() != fieldId)
                .toList());
    }

    /** The column that the caller meant, if it still has the name that they called it by. */
    private static Column current(Draft draft, Content read, int id, String name) {
        Column column = draft.schema().find(id);
        if (column == null
                || !column.name().equals(name)
                || draft.header().epoch() != read.header().epoch()) {
            throw new ConflictException(
                    "Another change has just dropped, renamed or restored the column '%s'. Check the schema, and try again."
                            .formatted(name));
        }
        return column;
    }

    private static void checkFree(Draft draft, String name, boolean wasFree) {
        if (draft.schema().find(name) != null) {
            throw wasFree
                    ? new ConflictException(
                            "Another change has just made a column '%s'. Choose another name.".formatted(name))
                    : new InvalidInputException(
                            "The table already has a column '%s'. Choose another name.".formatted(name));
        }
    }
}
