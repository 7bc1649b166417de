package dev.sarissa.internal.merge;

import dev.sarissa.ConflictException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.MergeOptions;
import dev.sarissa.MergeOptions.WhenNotMatched;
import dev.sarissa.Scan;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.types.Batches;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.Names;
import dev.sarissa.types.NearNames;
import dev.sarissa.types.PlainTypes;
import dev.sarissa.work.StructPaths;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The given columns that a merge uses, with the types that the table has for them. The keys come first.
 *
 * @param columns one that the table lacks has the id {@link #NEW}
 * @param sources the position of each in the given rows
 */
record MergeColumns(List<Column> columns, int keyCount, List<Integer> sources) {
    private static final int NEW = Integer.MAX_VALUE;

    /** Refuses given columns that cannot be merged, before any row is read. */
    static MergeColumns of(TableSchema table, ArrowReader rows, MergeOptions options) {
        Names.checkDistinct(options.keys());
        boolean inserts = options.whenNotMatched() == WhenNotMatched.INSERT;
        boolean usesValues = options.usesValues();
        if (options.addColumns() && !usesValues) {
            throw new InvalidInputException(
                    "A merge that neither updates nor inserts rows has no values to add columns for.");
        }
        List<Field> given = Batches.schema(rows).getFields();
        List<String> names = given.stream()
                .map(field -> Objects.toString(field.getName(), ""))
                .toList();
        Names.checkDistinct(names);
        List<Column> columns = new ArrayList<>();
        options.keys().forEach(name -> columns.add(key(table, name, names, inserts)));
        for (int i = 0; usesValues && i < given.size(); i++) {
            if (!options.keys().contains(names.get(i))) {
                Column known = table.find(names.get(i));
                columns.add(known != null ? known : added(table, PlainTypes.of(given.get(i), rows), options));
            }
        }
        return new MergeColumns(
                columns,
                options.keys().size(),
                columns.stream().map(column -> names.indexOf(column.name())).toList());
    }

    private static Column key(TableSchema table, String name, List<String> given, boolean inserts) {
        if (name.equals(Scan.ROW_ID) && inserts) {
            throw new InvalidInputException(
                    "A merge by %s cannot insert rows, since the table gives them their ids.".formatted(Scan.ROW_ID));
        }
        Column column = name.equals(Scan.ROW_ID) ? Column.ROW_ID : table.require(name);
        if (!given.contains(name)) {
            throw new InvalidInputException(
                    "The data lacks the key column '%s'.%s".formatted(name, NearNames.suggest(name, given)));
        }
        return column;
    }

    private static Column added(TableSchema table, Field given, MergeOptions options) {
        String name = Objects.toString(given.getName(), "");
        Field field = ColumnTypes.nullable(given);
        // Without add_columns too, since the advice below would lead here.
        StructPaths.checkBeside(table.fields(), new Field(name, field.getFieldType(), field.getChildren()));
        if (!options.addColumns()) {
            throw new InvalidInputException(
                    "The table has no column '%s'.%s To add it, say add_columns (--add-columns)."
                            .formatted(
                                    name,
                                    NearNames.suggest(
                                            name,
                                            table.columns().stream()
                                                    .map(Column::name)
                                                    .toList())));
        }
        Names.checkAdded(field);
        return new Column(NEW, field);
    }

    List<Column> keys() {
        return columns.subList(0, keyCount);
    }

    List<Field> fields() {
        return columns.stream().map(Column::field).toList();
    }

    /**
     * The columns as a version has them. Those that it lacks get the ids that they would get next. Another merge may have added
     * one meanwhile, which is then the same column.
     */
    List<Column> in(Content read) {
        List<Column> bound = new ArrayList<>();
        int nextId = read.header().nextFieldId();
        TableSchema schema = read.schema().withRowColumns();
        for (Column column : columns) {
            Column now = schema.find(column.name());
            if (now == null && column.id() == NEW) {
                bound.add(new Column(nextId++, column.field()));
            } else if (now != null
                    && (now.id() == column.id()
                            || (column.id() == NEW
                                    && now.field().isNullable()
                                    && ColumnTypes.sameType(now.field(), column.field())))) {
                bound.add(now);
            } else {
                throw new ConflictException(
                        "Another change has added, dropped or renamed the column '%s' since the merge began. Nothing was changed. Check the schema, and merge again."
                                .formatted(column.name()));
            }
        }
        return bound;
    }
}
