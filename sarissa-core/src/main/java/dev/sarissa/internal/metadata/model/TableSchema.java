package dev.sarissa.internal.metadata.model;

import dev.sarissa.IndexType;
import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ColumnFields;
import dev.sarissa.internal.metadata.proto.TaggedProtos.SchemaFields;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.types.NearNames;
import dev.sarissa.types.SchemaMessage;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Columns in order, with the schema's metadata. */
public final class TableSchema implements Serializable {
    private static final long serialVersionUID = 1;

    private final transient List<Column> columns;
    private final transient Map<String, String> metadata;
    /** The schema's own tagged fields. Those of the columns are in the columns. */
    private final transient SchemaFields tagged;

    private final transient List<Column> computed;
    private final transient Map<String, Column> byName = new HashMap<>();
    private final transient Map<Integer, Column> byId = new HashMap<>();
    private transient volatile @Nullable TableSchema withRowColumns;

    public TableSchema(List<Column> columns) {
        this(columns, Map.of());
    }

    public TableSchema(List<Column> columns, Map<String, String> metadata) {
        this(columns, metadata, SchemaFields.getDefaultInstance());
    }

    private TableSchema(List<Column> columns, Map<String, String> metadata, SchemaFields tagged) {
        this.columns = List.copyOf(columns);
        this.metadata = metadata;
        this.tagged = tagged;
        computed = columns.stream().filter(Column::isComputed).toList();
        for (Column column : columns) {
            byName.put(column.name(), column);
            byId.put(column.id(), column);
        }
    }

    public static TableSchema read(Decoder in) {
        TableSchema schema = readColumns(in);
        SchemaFields tagged = in.tagged(SchemaFields.parser());
        if (tagged.getColumnsCount() != 0 && tagged.getColumnsCount() != schema.columns.size()) {
            throw new MalformedException("its schema has tagged fields for the wrong number of columns");
        }
        List<Column> columns = new ArrayList<>(schema.columns);
        for (int i = 0; i < tagged.getColumnsCount(); i++) {
            columns.set(i, new Column(columns.get(i).id(), columns.get(i).field(), tagged.getColumns(i)));
        }
        return new TableSchema(
                columns, schema.metadata, tagged.toBuilder().clearColumns().build());
    }

    /** Reads what {@link #writeColumns} wrote. */
    public static TableSchema readColumns(Decoder in) {
        List<Long> ids = in.list(in::signed);
        Schema arrow;
        try {
            arrow = SchemaMessage.parse(in.bytes());
        } catch (InvalidInputException e) {
            throw new MalformedException(String.valueOf(e.getMessage()), e);
        }
        if (ids.size() != arrow.getFields().size()) {
            throw new MalformedException("its schema has the wrong number of field ids");
        }
        List<Column> columns = IntStream.range(0, ids.size())
                .mapToObj(i -> column(ids.get(i), arrow.getFields().get(i)))
                .toList();
        return new TableSchema(columns, arrow.getCustomMetadata());
    }

    /** Format 1 declared a column's indexes in bits 32 and 33 of its id. */
    private static Column column(long storedId, Field field) {
        Column column = new Column((int) storedId, field);
        long indexBits = (storedId - column.id()) >>> Integer.SIZE;
        if (indexBits > 3) {
            throw new MalformedException("its schema declares an unknown kind of index");
        }
        return indexBits == 0
                ? column
                : column.withIndexes(type -> (indexBits & (type == IndexType.BLOOM ? 2 : 1)) != 0);
    }

    /** The whole schema, which must end its payload. */
    public Encoder write(Encoder out) {
        List<ColumnFields> byColumn = columns.stream().map(Column::tagged).toList();
        boolean anySet = byColumn.stream().anyMatch(fields -> fields.getSerializedSize() > 0);
        return writeColumns(out)
                .tagged(anySet ? tagged.toBuilder().addAllColumns(byColumn).build() : tagged);
    }

    /** The columns' ids, names and types, without tagged fields. */
    public Encoder writeColumns(Encoder out) {
        return out.list(columns, column -> out.signed(column.id())).bytes(arrow().serializeAsMessage());
    }

    public List<Column> columns() {
        return columns;
    }

    public List<Column> computedColumns() {
        return computed;
    }

    public Column requireComputed(String name) {
        Column column = require(name);
        if (!column.isComputed()) {
            throw new InvalidInputException(
                    "'%s' is not a computed column: no backfill has written it.".formatted(name));
        }
        return column;
    }

    /** The same schema with one column changed. */
    public TableSchema with(Column changed) {
        return withColumns(columns.stream()
                .map(column -> column.id() == changed.id() ? changed : column)
                .toList());
    }

    public List<Field> fields() {
        return fieldsOf(columns);
    }

    private static List<Field> fieldsOf(List<Column> chosen) {
        List<Field> fields = new ArrayList<>(chosen.size());
        chosen.forEach(column -> fields.add(column.field()));
        return Collections.unmodifiableList(fields);
    }

    /** These columns alone, in this order. */
    public Schema arrow(List<String> names) {
        return new Schema(names.stream().map(name -> require(name).field()).toList());
    }

    public Schema arrow() {
        return arrowOf(columns);
    }

    /** The schema of some columns, with the table's metadata. */
    public Schema arrowOf(List<Column> chosen) {
        return new Schema(fieldsOf(chosen), metadata);
    }

    public @Nullable Column find(String name) {
        return byName.get(name);
    }

    public @Nullable Column find(int fieldId) {
        return byId.get(fieldId);
    }

    public Column require(String name) {
        Column column = byName.get(name);
        if (column == null) {
            List<String> names = columns.stream().map(Column::name).toList();
            String near = NearNames.suggest(name, names);
            String advice = names.stream()
                    .filter(whole -> near.isEmpty() && name.startsWith(whole + "."))
                    .findFirst()
                    .map(" Only a top-level column will do here, such as '%s'."::formatted)
                    .orElse(near);
            throw new InvalidInputException("The table has no column '%s'.%s".formatted(name, advice));
        }
        return column;
    }

    /** A column by its name, or else a field of the structs in one by its path, such as {@code meta.lang}. */
    public Column select(String name) {
        if (byName.containsKey(name) || name.indexOf('.') < 0) {
            return require(name);
        }
        // Any name on the way may have dots of its own, so the paths are listed instead of the name being split.
        Map<String, Column> nested = new LinkedHashMap<>();
        columns.stream()
                .filter(column -> name.startsWith(column.name() + "."))
                .forEach(column -> listFields(column, column.field(), List.of(), nested));
        Column found = nested.get(name);
        if (found == null && !nested.isEmpty()) {
            throw new InvalidInputException("The table has no column or field of a struct named '%s'.%s"
                    .formatted(name, NearNames.suggest(name, nested.keySet())));
        }
        return found != null ? found : require(name);
    }

    private static void listFields(Column column, Field struct, List<String> path, Map<String, Column> found) {
        if (struct.getType() instanceof ArrowType.Struct) {
            for (Field field : struct.getChildren()) {
                List<String> names =
                        Stream.concat(path.stream(), Stream.of(field.getName())).toList();
                Column nested = column.nested(names);
                found.merge(nested.name(), nested, (a, b) -> a.pathNames().size() <= names.size() ? a : b);
                listFields(column, field, names, found);
            }
        }
    }

    public TableSchema withColumns(List<Column> newColumns) {
        return new TableSchema(newColumns, metadata, tagged);
    }

    /** These columns, then row ids and row addresses. It is made once, or each take from a wide table would pay for every column. */
    public TableSchema withRowColumns() {
        TableSchema made = withRowColumns;
        if (made == null) {
            made = withColumns(Stream.concat(columns.stream(), Stream.of(Column.ROW_ID, Column.ROW_ADDRESS))
                    .toList());
            withRowColumns = made;
        }
        return made;
    }

    private Object writeReplace() {
        List<Column> whole = columns.stream()
                .map(column -> new Column(column.id(), column.stored(), column.tagged()))
                .toList();
        return new Serialized(
                withColumns(whole).write(new Encoder()).toByteArray(),
                columns.stream().map(Column::pathNames).toList());
    }

    /** Arrow's fields are not serializable, so a schema travels in its stored form. */
    @SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
    private record Serialized(byte[] bytes, List<List<String>> paths) implements Serializable {
        private Object readResolve() {
            TableSchema whole = read(new Decoder(bytes));
            return whole.withColumns(IntStream.range(0, paths.size())
                    .mapToObj(i -> whole.columns.get(i).nested(paths.get(i)))
                    .toList());
        }
    }
}
