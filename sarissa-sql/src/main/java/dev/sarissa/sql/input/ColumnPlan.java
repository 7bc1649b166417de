package dev.sarissa.sql.input;

import static java.util.Objects.requireNonNull;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.input.InputSource.Target;
import dev.sarissa.sql.value.Conversions;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.SqlTypes;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.types.NearNames;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Decides which column, of which type, each column of each file goes to. */
final class ColumnPlan {
    private final boolean tableExists;
    private final Map<String, Column> columns = new LinkedHashMap<>();
    private final Map<InputSource, List<Column>> bySource = new HashMap<>();

    private static final class Column {
        private Field field;
        private int files;
        private boolean declared;
        private boolean typed;

        Column(Field field) {
            this.field = field;
        }
    }

    /** Plans for an existing table's schema, or for a new table if that is null. */
    ColumnPlan(List<InputSource> sources, @Nullable Schema table, List<Field> declared) {
        this.tableExists = table != null;
        if (table != null) {
            table.getFields().forEach(field -> columns.put(field.getName(), new Column(field)));
        }
        sources.forEach(this::match);
        declared.forEach(this::declare);
        for (InputSource source : sources) {
            List<Field> fields = source.fields();
            for (int i = 0; i < fields.size(); i++) {
                settleType(source, fields.get(i), columnsOf(source).get(i));
            }
        }
        for (Column column : columns.values()) {
            Field field = column.field;
            if (column.files < sources.size() && !field.isNullable()) {
                if (tableExists) {
                    InputSource lacking = sources.stream()
                            .filter(source -> !columnsOf(source).contains(column))
                            .findFirst()
                            .orElseThrow();
                    throw lacking.file()
                            .error("it has no column '%s', which allows no nulls. Add the column"
                                    .formatted(field.getName()));
                }
                column.field = Fields.withNulls(field, true);
            }
            if (!tableExists && !column.typed) {
                column.field = Fields.rewrite(
                        column.field,
                        part -> Kind.of(part) == Kind.NULL
                                ? Field.nullable(part.getName(), ArrowType.Utf8.INSTANCE)
                                : part);
            }
        }
    }

    /** The columns that some file has. The others stay unwritten, so that a backfill can fill them. */
    Schema schema() {
        return new Schema(columns.values().stream()
                .filter(column -> column.files > 0)
                .map(column -> column.field)
                .toList());
    }

    List<Target> targets(InputSource source, VectorSchemaRoot root) {
        return columnsOf(source).stream()
                .map(column -> new Target(
                        column.field,
                        root.getVector(column.field.getName()),
                        !tableExists && !column.declared,
                        column.declared))
                .toList();
    }

    private List<Column> columnsOf(InputSource source) {
        return requireNonNull(bySource.get(source));
    }

    private void match(InputSource source) {
        List<String> names = source.fields().stream().map(Field::getName).toList();
        Set<String> own = new HashSet<>();
        for (String name : names) {
            if (!own.add(name)) {
                throw source.file().error("it has two columns named '%s'. Rename one".formatted(name));
            }
        }
        Map<Column, String> matched = new LinkedHashMap<>();
        for (String name : names) {
            Column column = find(name, tableExists ? Set.of() : own);
            if (column == null && tableExists) {
                throw source.file()
                        .error(
                                "the table has no column '%s'.%s Rename or remove it in the file, or add it with 'sarissa column add'"
                                        .formatted(name, NearNames.suggest(name, columns.keySet())));
            }
            if (column == null) {
                column = new Column(Field.nullable(name, ArrowType.Null.INSTANCE));
                columns.put(name, column);
            }
            String rival = matched.put(column, name);
            if (rival != null) {
                throw source.file()
                        .error("both '%s' and '%s' stand for column '%s'. Rename one"
                                .formatted(rival, name, column.field.getName()));
            }
            column.files++;
        }
        bySource.put(source, List.copyOf(matched.keySet()));
    }

    /** The column of this name, or else the only one not {@code taken} that differs just in case or spacing. */
    private @Nullable Column find(String name, Set<String> taken) {
        if (columns.containsKey(name)) {
            return columns.get(name);
        }
        String folded = folded(name);
        List<String> alike = columns.keySet().stream()
                .filter(known -> !taken.contains(known) && folded(known).equals(folded))
                .toList();
        return alike.size() == 1 ? columns.get(alike.get(0)) : null;
    }

    private static String folded(String name) {
        return Normalizer.normalize(Texts.strip(name), Normalizer.Form.NFKC)
                .toLowerCase(Locale.ROOT)
                .replaceAll("(?<=.)[ _-]+", "");
    }

    private void declare(Field type) {
        Column column = find(type.getName(), Set.of());
        if (column == null || column.files == 0) {
            throw new InvalidInputException("--type names the column '%s', which no file has.%s"
                    .formatted(type.getName(), NearNames.suggest(type.getName(), columns.keySet())));
        }
        if (!tableExists) {
            column.field = Fields.named(column.field.getName(), type);
        } else if (!SqlTypes.name(type).equals(SqlTypes.name(column.field))) {
            throw new InvalidInputException(
                    "Column '%s' is %s, and --type cannot change that. Give that type, or add a new column."
                            .formatted(column.field.getName(), SqlTypes.name(column.field)));
        }
        column.declared = true;
    }

    private void settleType(InputSource source, Field field, Column column) {
        String name = column.field.getName();
        if (column.declared) {
            return;
        }
        if (tableExists) {
            if (source.isTyped() && !Conversions.isPlausible(field, column.field)) {
                throw source.file()
                        .error(
                                "column '%s' is %s here, but %s in the table. Change the file, or convert each value with --type '%1$s=%3$s'"
                                        .formatted(name, SqlTypes.name(field), SqlTypes.name(column.field)));
            }
            return;
        }
        boolean first = Kind.of(column.field) == Kind.NULL && !column.typed;
        Field united = first ? Fields.named(name, field) : TypeUnion.of(column.field, field);
        column.typed |= source.isTyped();
        if (united == null && column.typed) {
            throw source.file()
                    .error("column '%s' is %s here, but %s in an earlier file. Choose one with --type '%1$s=TYPE'"
                            .formatted(name, SqlTypes.name(field), SqlTypes.name(column.field)));
        }
        column.field = united != null ? united : Field.nullable(name, ArrowType.Utf8.INSTANCE);
    }
}
