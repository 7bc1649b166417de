package dev.sarissa.sql.input;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Scan;
import dev.sarissa.sql.input.InputSource.Target;
import dev.sarissa.sql.value.Conversions;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.SqlTypes;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.types.NearNames;
import dev.sarissa.work.StructPaths;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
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
    private static final String WOULD_ERASE =
            "so a merge would overwrite its cells with null. Merge rows with other columns separately, or allow that with --absent-is-null";

    private final Destination destination;
    private final Map<String, Column> columns = new LinkedHashMap<>();

    private static final class Column {
        /** Whether it is the table's, and so has its type already. */
        private final boolean exists;

        /** What each file that has it gives for it. */
        private final IdentityHashMap<InputSource, InputSource.Column> given = new IdentityHashMap<>();

        private Field field;
        private boolean declared;
        private boolean typed;

        Column(Field field, boolean exists) {
            this.field = field;
            this.exists = exists;
        }
    }

    ColumnPlan(List<InputSource> sources, Destination destination, List<Field> declared) {
        this.destination = destination;
        destination.columns().forEach(field -> columns.put(field.getName(), new Column(field, true)));
        sources.forEach(this::match);
        declared.forEach(this::declare);
        for (Column column : columns.values()) {
            for (InputSource source : sources) {
                InputSource.Column given = column.given.get(source);
                if (given != null && !column.declared) {
                    settleType(source, given, column);
                }
            }
            sources.stream()
                    .filter(source -> !column.given.containsKey(source))
                    .findFirst()
                    .ifPresent(lacking -> allowAbsence(lacking, column));
            if (!column.exists && !column.typed) {
                column.field = Fields.rewrite(
                        column.field,
                        part -> Kind.of(part) == Kind.NULL
                                ? Field.nullable(part.getName(), ArrowType.Utf8.INSTANCE)
                                : part);
            }
        }
    }

    private void allowAbsence(InputSource lacking, Column column) {
        String name = column.field.getName();
        if (!column.exists) {
            column.field = Fields.withNulls(column.field, true);
        } else if (!column.given.isEmpty() && !destination.absentIsNull()) {
            throw lacking.file()
                    .error("it has no column '%s', which another file has, %s".formatted(name, WOULD_ERASE));
        } else if (!column.field.isNullable() && (!column.given.isEmpty() || !destination.isMerge())) {
            throw lacking.file().error("it has no column '%s', which allows no nulls. Add the column".formatted(name));
        }
    }

    /** The columns that some file has. The others stay unwritten, so that a backfill can fill them. */
    Schema schema() {
        return new Schema(columns.values().stream()
                .filter(column -> !column.given.isEmpty())
                .map(column -> column.field)
                .toList());
    }

    List<Target> targets(InputSource source, VectorSchemaRoot root) {
        List<Target> targets = new ArrayList<>();
        columns.forEach((name, column) -> {
            InputSource.Column given = column.given.get(source);
            if (given != null) {
                boolean inferred = !column.exists && !column.declared;
                targets.add(new Target(given, column.field, root.getVector(name), inferred, column.declared));
            }
        });
        return targets;
    }

    private void match(InputSource source) {
        List<InputSource.Column> all = source.file().partition().addTo(source.columns());
        List<String> names = all.stream().map(InputSource.Column::name).toList();
        Set<String> own = new HashSet<>();
        for (String name : names) {
            if (!own.add(name)) {
                throw source.file().error("it has two columns named '%s'. Rename one".formatted(name));
            }
        }
        for (InputSource.Column given : all) {
            String name = given.name();
            Column known = find(name, destination.takesNewColumns() ? own : Set.of());
            if (isIgnored(known)) {
                continue;
            }
            Column column = known == null ? add(source, name) : checked(source, given, known);
            InputSource.Column rival = column.given.put(source, given);
            if (rival != null) {
                throw source.file()
                        .error("both '%s' and '%s' stand for column '%s'. Rename one"
                                .formatted(rival.name(), name, column.field.getName()));
            }
        }
        for (String key : destination.keys()) {
            if (!columns.containsKey(key) || !columns.get(key).given.containsKey(source)) {
                throw source.file()
                        .error("it has no key column '%s'.%s Name it in the header, or give another with --on"
                                .formatted(key, NearNames.suggest(key, names)));
            }
        }
    }

    private boolean isIgnored(@Nullable Column column) {
        return destination.takesOnlyKeys() && (column == null || !isKey(column));
    }

    private boolean isKey(Column column) {
        return destination.keys().contains(column.field.getName());
    }

    private Column add(InputSource source, String name) {
        if (destination.isMerge() && Scan.ROW_ID.equals(name)) {
            throw source.file().error("'_rowid' cannot be written. Remove it from the file, or merge with --on _rowid");
        }
        if (!destination.takesNewColumns()) {
            // The advice to add it would lead only to the table's refusal.
            StructPaths.structOf(destination.columns(), name).ifPresent(struct -> {
                throw source.file()
                        .error(
                                "'%s' is a field of the struct '%s', which is written whole. Give all of '%2$s', or rename this column"
                                        .formatted(name, struct));
            });
            throw source.file()
                    .error("the table has no column '%s'.%s Rename or remove it in the file, or add it with %s"
                            .formatted(
                                    name,
                                    NearNames.suggest(name, columns.keySet()),
                                    destination.isMerge() ? "--add-columns" : "'sarissa column add'"));
        }
        Column column = new Column(Field.nullable(name, ArrowType.Null.INSTANCE), false);
        columns.put(name, column);
        return column;
    }

    /** Refuses a file's column that would overwrite cells which its author may not have meant. */
    private Column checked(InputSource source, InputSource.Column given, Column column) {
        String name = given.name();
        if (!column.exists || isKey(column)) {
            return column;
        }
        if (destination.takesNewColumns() && !name.equals(column.field.getName())) {
            throw source.file()
                    .error("'%s' could be a new column, or the table's '%s'. Rename it, or leave out --add-columns"
                            .formatted(name, column.field.getName()));
        }
        if (given.lineWithout() > 0 && !destination.absentIsNull()) {
            throw source.file()
                    .error(
                            given.lineWithout(),
                            "the object has no '%s', which others have, %s".formatted(name, WOULD_ERASE));
        }
        return column;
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
        if (isIgnored(column)) {
            return;
        }
        if (column == null || column.given.isEmpty()) {
            throw new InvalidInputException("--type names the column '%s', which no file has.%s"
                    .formatted(type.getName(), NearNames.suggest(type.getName(), columns.keySet())));
        }
        if (!column.exists) {
            column.field = Fields.named(column.field.getName(), type);
        } else if (!SqlTypes.name(type).equals(SqlTypes.name(column.field))) {
            throw new InvalidInputException(
                    "Column '%s' is %s, and --type cannot change that. Give that type, or add a new column."
                            .formatted(column.field.getName(), SqlTypes.name(column.field)));
        }
        column.declared = true;
    }

    private void settleType(InputSource source, InputSource.Column given, Column column) {
        String name = column.field.getName();
        Field field = given.field();
        if (column.exists) {
            if (given.isTyped() && !Conversions.isPlausible(field, column.field)) {
                throw source.file()
                        .error(
                                "column '%s' is %s here, but %s in the table. Change the file, or convert each value with --type '%1$s=%3$s'"
                                        .formatted(name, SqlTypes.name(field), SqlTypes.name(column.field)));
            }
            return;
        }
        boolean first = Kind.of(column.field) == Kind.NULL && !column.typed;
        Field united = first ? Fields.named(name, field) : TypeUnion.of(column.field, field);
        column.typed |= given.isTyped();
        if (united == null && column.typed) {
            throw source.file()
                    .error("column '%s' is %s here, but %s in an earlier file. Choose one with --type '%1$s=TYPE'"
                            .formatted(name, SqlTypes.name(field), SqlTypes.name(column.field)));
        }
        column.field = united != null ? united : Field.nullable(name, ArrowType.Utf8.INSTANCE);
    }
}
