package dev.sarissa.spark.internal.table;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Table;
import dev.sarissa.spark.internal.types.ArrowTypes;
import dev.sarissa.types.Names;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.execution.command.ExplainCommand;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/** Applies an {@code ALTER TABLE}. Each change is a commit, and none is made unless all are of a kind that can be. */
public final class Alterations {
    private Alterations() {}

    public static void apply(Table table, List<TableChange> changes) {
        List<Consumer<Table>> steps = changes.stream().map(Alterations::prepare).toList();
        if (isExplaining()) {
            throw new InvalidInputException(
                    "EXPLAIN changes no table, and Spark cannot plan this merge without the columns %s. Add them first."
                            .formatted(changes.stream()
                                    .map(change -> name((TableChange.ColumnChange) change))
                                    .toList()));
        }
        steps.forEach(step -> step.accept(table));
    }

    /** Spark evolves a merge's schema while it analyses the statement, and does not tell a catalog that it will not run it. */
    private static boolean isExplaining() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().equals(ExplainCommand.class.getName())));
    }

    private static Consumer<Table> prepare(TableChange change) {
        if (change instanceof TableChange.AddColumn add) {
            if (add.position() != null) {
                throw new InvalidInputException("A new column goes last. Leave out FIRST and AFTER.");
            }
            StructField column = DataTypes.createStructField(name(add), add.dataType(), add.isNullable());
            Field field = ArrowTypes.field(add.comment() == null ? column : column.withComment(add.comment()));
            Names.checkAdded(field);
            return table -> table.addColumn(field);
        } else if (change instanceof TableChange.RenameColumn rename) {
            String name = name(rename);
            return table -> table.renameColumn(name, rename.newName());
        } else if (change instanceof TableChange.DeleteColumn drop) {
            String name = name(drop);
            return table -> {
                if (!drop.ifExists()
                        || table.latest().schema().getFields().stream()
                                .anyMatch(field -> field.getName().equals(name))) {
                    table.dropColumn(name);
                }
            };
        } else if (change instanceof TableChange.UpdateColumnType retype) {
            throw new InvalidInputException(
                    "Cannot change the type of '%s' to %s. Backfill a new column instead, or in a merge cast the source's column to the table's type."
                            .formatted(
                                    String.join(".", retype.fieldNames()),
                                    retype.newDataType().sql()));
        }
        throw new InvalidInputException(
                "A table can add, rename and drop columns, but cannot %s. Use REPLACE TABLE instead."
                        .formatted(change.getClass()
                                .getSimpleName()
                                .replaceAll("(?<=.)(?=[A-Z])", " ")
                                .toLowerCase(Locale.ROOT)));
    }

    private static String name(TableChange.ColumnChange change) {
        if (change.fieldNames().length > 1) {
            throw new InvalidInputException("Cannot alter the nested field '%s'. Backfill a new column instead."
                    .formatted(String.join(".", change.fieldNames())));
        }
        return change.fieldNames()[0];
    }
}
