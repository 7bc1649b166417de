package dev.sarissa.sql.input;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Scan;
import dev.sarissa.sql.input.InputSource.Target;
import dev.sarissa.sql.value.Conversions;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.SqlTypes;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.NearNames;
import dev.sarissa.work.StructPaths;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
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
        private final String name;

        /** Whether it is the table's, and so has its type already. */
        private final boolean exists;

        /** What each file that has it gives for it. */
        private final IdentityHashMap<InputSource, InputSource.Column> given = new IdentityHashMap<>();

        private Field field;
        private boolean declared;
        private boolean typed;

        Column(Field field, boolean exists) {
            this.name = field.getName();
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
                    settleType(source.file(), given, column);
                }
            }
            sources.stream()
                    .filter(source -> !column.given.containsKey(source))
                    .findFirst()
                    .ifPresent(lacking -> allowAbsence(lacking.file(), column));
            if (!column.exists && !column.typed) {
                column.field = Fields.rewrite(column.field, part -> Kind.of(part) == Kind.NULL ? text(part) : part);
            }
        }
    }

    private static Field text(Field field) {
        return Field.nullable(field.getName(), ArrowType.Utf8.INSTANCE);
    }

    private void allowAbsence(InputFile file, Column column) {
        if (!column.exists) {
            column.field = ColumnTypes.nullable(column.field);
        } else if (!column.given.isEmpty() && !destination.absentIsNull()) {
            throw file.error("it has no column '%s', which another file has, %s", column.name, WOULD_ERASE);
        } else if (!column.field.isNullable() && (!column.given.isEmpty() || !destination.isMerge())) {
            throw file.error("it has no column '%s', which allows no nulls. Add the column", column.name);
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
        InputFile file = source.file();
        List<InputSource.Column> all = Partition.of(file.below()).addTo(source.columns());
        List<String> names = all.stream().map(InputSource.Column::name).toList();
        Set<String> taken = destination.takesNewColumns() ? Set.copyOf(names) : Set.of();
        for (InputSource.Column given : all) {
            Column known = find(given.name(), taken);
            if (isIgnored(known)) {
                continue;
            }
            Column column = known == null ? add(file, given.name()) : checked(file, given, known);
            InputSource.Column rival = column.given.put(source, given);
            if (rival != null && rival.name().equals(given.name())) {
                throw file.error("it has two columns named '%s'. Rename one", given.name());
            } else if (rival != null) {
                throw file.error(
                        "two of its columns, '%s' and '%s', both stand for '%s'. Rename one",
                        rival.name(), given.name(), column.name);
            }
        }
        for (String key : destination.keys()) {
            if (!columns.containsKey(key) || !columns.get(key).given.containsKey(source)) {
                String hint = NearNames.suggest(key, names);
                throw file.error(
                        "it has no key column '%s'.%s Name it in the header, or give another with --on", key, hint);
            }
        }
    }

    private boolean isIgnored(@Nullable Column column) {
        return destination.takesOnlyKeys()
                && (column == null || !destination.keys().contains(column.name));
    }

    private Column add(InputFile file, String name) {
        if (destination.isMerge() && Scan.ROW_ID.equals(name)) {
            throw file.error("'_rowid' cannot be written. Remove it from the file, or merge with --on _rowid");
        } else if (destination.takesNewColumns()) {
            return columns.computeIfAbsent(
                    name, key -> new Column(Field.nullable(key, ArrowType.Null.INSTANCE), false));
        }
        // The advice to add it would lead only to the table's refusal.
        StructPaths.structOf(destination.columns(), name).ifPresent(struct -> {
            throw file.error(
                    "'%s' is a field of the struct '%s', which is written whole. Give all of '%2$s', or rename this column",
                    name, struct);
        });
        String hint = NearNames.suggest(name, columns.keySet());
        String adding = destination.isMerge() ? "--add-columns" : "'sarissa column add'";
        throw file.error(
                "the table has no column '%s'.%s Rename or remove it in the file, or add it with %s",
                name, hint, adding);
    }

    /** Refuses a file's column that would overwrite cells which its author may not have meant. */
    private Column checked(InputFile file, InputSource.Column given, Column column) {
        String name = given.name();
        boolean overwrites = column.exists && !destination.keys().contains(column.name);
        if (overwrites && destination.takesNewColumns() && !name.equals(column.name)) {
            throw file.error(
                    "'%s' could be a new column, or the table's '%s'. Rename it, or leave out --add-columns",
                    name, column.name);
        } else if (overwrites && given.lineWithout() > 0 && !destination.absentIsNull()) {
            throw file.error(given.lineWithout(), "the object has no '%s', which others have, %s", name, WOULD_ERASE);
        }
        return column;
    }

    /** The column of this name, or else the only one not {@code taken} that differs just in case or spacing. */
    private @Nullable Column find(String name, Set<String> taken) {
        if (columns.containsKey(name)) {
            return columns.get(name);
        }
        String folded = folded(name);
        List<String> alike = new ArrayList<>(columns.keySet());
        alike.removeIf(known -> taken.contains(known) || !folded(known).equals(folded));
        return alike.size() == 1 ? columns.get(alike.get(0)) : null;
    }

    static String folded(String name) {
        return Normalizer.normalize(Texts.strip(name), Normalizer.Form.NFKC)
                .toLowerCase(Locale.ROOT)
                .replaceAll("(?<=.)[ _-]+", "");
    }

    private void declare(Field type) {
        Column column = find(type.getName(), Set.of());
        if (isIgnored(column)) {
            return;
        } else if (column == null || column.given.isEmpty()) {
            throw new InvalidInputException("--type names the column '%s', which no file has.%s"
                    .formatted(type.getName(), NearNames.suggest(type.getName(), columns.keySet())));
        } else if (!column.exists) {
            column.field = Fields.named(column.name, type);
        } else if (!SqlTypes.name(type).equals(SqlTypes.name(column.field))) {
            throw new InvalidInputException(
                    "Column '%s' is %s, and --type cannot change that. Give that type, or add a new column."
                            .formatted(column.name, SqlTypes.name(column.field)));
        }
        column.declared = true;
    }

    private static void settleType(InputFile file, InputSource.Column given, Column column) {
        Field field = Fields.named(column.name, given.field());
        Supplier<String> clash = () -> "column '%s' is %s here, but %s"
                .formatted(column.name, SqlTypes.name(field), SqlTypes.name(column.field));
        if (!column.exists) {
            Field united =
                    Kind.of(column.field) == Kind.NULL && !column.typed ? field : TypeUnion.of(column.field, field);
            column.typed |= given.isTyped();
            if (united == null && column.typed) {
                throw file.error("%s in an earlier file. Choose one with --type '%s=TYPE'", clash.get(), column.name);
            }
            column.field = united != null ? united : text(field);
        } else if (given.isTyped() && !Conversions.isPlausible(field, column.field)) {
            String type = column.name + "=" + SqlTypes.name(column.field);
            throw file.error(
                    "%s in the table. Change the file, or convert each value with --type '%s'", clash.get(), type);
        }
    }
}
