package dev.sarissa.internal.interchange;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.lance.PhysicalColumns;
import dev.sarissa.internal.model.DataFile;
import dev.sarissa.internal.object.MalformedException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** A Lance dataset's schema as a table's, and where the dataset's files keep each of its columns. */
final class ImportedSchema {
    private static final int CONTENTS_CACHED_MAX = 1024;
    private static final int DEPTH_MAX = 64;
    private static final int MINOR_VERSION_MAX = 2;

    private final Map<Integer, List<LanceField>> children;
    private final Schema arrow;

    /** For each column, the ids of its leaf fields. */
    private final List<List<Integer>> leafIds = new ArrayList<>();

    /** Most files of a dataset list the same fields. */
    private final Map<LanceFragment.Contents, Placed> placed = new HashMap<>();

    /**
     * The columns that a file holds.
     *
     * @param columns for each position of the shape, the column's index in the schema
     */
    record Placed(List<Integer> columns, DataFile.Shape shape) {}

    ImportedSchema(Manifest manifest) {
        checkTree(manifest.fields());
        children = manifest.fields().stream().collect(Collectors.groupingBy(LanceField::parentId));
        List<Field> columns = new ArrayList<>();
        for (LanceField column : children.getOrDefault(LanceField.NO_PARENT, List.of())) {
            List<Integer> leaves = new ArrayList<>();
            columns.add(convert(column, column.name(), leaves, 0));
            leafIds.add(leaves);
        }
        arrow = new Schema(columns, manifest.schemaMetadata());
    }

    /** A field with no parent would be dropped unseen, and one that shares its id would get another's values. */
    private static void checkTree(List<LanceField> fields) {
        Set<Integer> ids = new HashSet<>(Set.of(LanceField.NO_PARENT));
        for (LanceField field : fields) {
            if (!ids.contains(field.parentId()) || !ids.add(field.id())) {
                throw new MalformedException(
                        "its field '%s' follows no parent, or has the id of another".formatted(field.name()));
            }
        }
    }

    Schema arrow() {
        return arrow;
    }

    private Field convert(LanceField field, String column, List<Integer> leaves, int depth) {
        if (depth > DEPTH_MAX) {
            throw new MalformedException("its fields are nested more than " + DEPTH_MAX + " deep");
        }
        if (field.metadata().getOrDefault(LanceTypes.EXTENSION_KEY, "").startsWith("lance.blob")) {
            throw new InvalidInputException(
                    "Column '%s' keeps blobs in sidecar files, which a table cannot hold. Drop it with Lance first."
                            .formatted(column));
        }
        if (field.type().equals("struct") && isPacked(field)) {
            throw new InvalidInputException(
                    "Column '%s' has a packed struct, after which Lance's file reader mistakes one column for another. Write the dataset without packing, and import that."
                            .formatted(column));
        }
        List<Integer> nestedLeaves = new ArrayList<>();
        List<Field> nested = new ArrayList<>();
        for (LanceField child : children.getOrDefault(field.id(), List.of())) {
            nested.add(convert(child, column, nestedLeaves, depth + 1));
        }
        Field converted = LanceTypes.toArrow(field, nested)
                .orElseThrow(() -> new InvalidInputException(
                        "Column '%s' has the Lance type '%s', which a table cannot hold. Cast or drop it with Lance first."
                                .formatted(column, field.type())));
        leaves.addAll(PhysicalColumns.isLeaf(converted) ? List.of(field.id()) : nestedLeaves);
        return converted;
    }

    private static boolean isPacked(LanceField field) {
        return Stream.of("packed", "lance-encoding:packed")
                .map(key -> field.metadata().getOrDefault(key, "").toLowerCase(Locale.ROOT))
                .anyMatch(Set.of("true", "1", "on", "yes", "y")::contains);
    }

    /** What each file of a fragment holds. It refuses a fragment that would not read as it does in Lance. */
    List<Placed> place(LanceFragment fragment) {
        List<Placed> files = new ArrayList<>(fragment.files().size());
        BitSet found = new BitSet();
        for (LanceFragment.File file : fragment.files()) {
            if (placed.size() == CONTENTS_CACHED_MAX) {
                placed.clear();
            }
            Placed held = placed.computeIfAbsent(file.contents(), contents -> place(file));
            for (int column : held.columns()) {
                if (found.get(column)) {
                    throw new InvalidInputException(
                            ("The fields of column '%s' lie in different files of fragment %d. Compact the dataset"
                                            + " with Lance, which joins them, and import it again.")
                                    .formatted(arrow.getFields().get(column).getName(), fragment.id()));
                }
                found.set(column);
            }
            files.add(held);
        }
        for (int column = found.nextClearBit(0); column < leafIds.size(); column = found.nextClearBit(column + 1)) {
            Field field = arrow.getFields().get(column);
            if (!field.isNullable()) {
                throw new MalformedException("fragment %d has no values for the NOT NULL column '%s'"
                        .formatted(fragment.id(), field.getName()));
            }
        }
        return files;
    }

    private Placed place(LanceFragment.File file) {
        LanceFragment.Contents contents = file.contents();
        int minorVersion = minorVersion(file);
        if (contents.fieldIds().size() != contents.columns().size()) {
            throw new MalformedException("it does not say where %s keeps its fields".formatted(file.path()));
        }
        Map<Integer, Integer> physical = new HashMap<>();
        for (int i = 0; i < contents.fieldIds().size(); i++) {
            physical.put(contents.fieldIds().get(i), contents.columns().get(i));
        }
        List<Integer> columns = new ArrayList<>();
        List<List<Integer>> leaves = new ArrayList<>();
        for (int column = 0; column < leafIds.size(); column++) {
            List<Integer> numbers = leafIds.get(column).stream()
                    .map(id -> physical.getOrDefault(id, -1))
                    .toList();
            if (numbers.stream().anyMatch(number -> number >= 0)) {
                columns.add(column);
                leaves.add(numbers);
            }
        }
        return new Placed(List.copyOf(columns), new DataFile.Shape(minorVersion, List.copyOf(leaves)));
    }

    /** Early 2.0 files are recorded as 0.3. */
    private static int minorVersion(LanceFragment.File file) {
        int major = file.contents().major();
        int minor = file.contents().minor();
        if (major == 0 && minor < 3) {
            throw new InvalidInputException(
                    "The data file %s has Lance's legacy format 0.1. Write the dataset anew in version 2.1, and import that."
                            .formatted(file.path()));
        }
        if (major == 0 ? minor != 3 : major != 2 || minor < 0 || minor > MINOR_VERSION_MAX) {
            throw new InvalidInputException(
                    "The data file %s has version %d.%d, and this release reads 2.0 to 2.%d. Write the dataset in one of those."
                            .formatted(file.path(), major, minor, MINOR_VERSION_MAX));
        }
        return major == 0 ? 0 : minor;
    }
}
