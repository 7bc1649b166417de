package dev.sarissa.internal.interchange;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.file.lance.decode.FileField;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceDataFile;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceFragment;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceManifest;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.types.NearNames;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Some or all of a Lance dataset's columns as a table's schema, and where the dataset's files keep each of them. */
final class ImportedSchema {
    private static final int CONTENTS_CACHED_MAX = 1024;
    private static final int MINOR_VERSION_MAX = 2;

    private final List<FieldTree> columns;
    private final Schema arrow;
    private final boolean hasPacked;
    private final Set<Placed> checked = ConcurrentHashMap.newKeySet();

    /** Most files of a dataset list the same fields. */
    private final Map<Contents, Placed> placed = new HashMap<>();

    /**
     * The columns that a file holds.
     *
     * @param columns for each position of the shape, the column's index in the schema
     */
    record Placed(List<Integer> columns, DataFile.Shape shape) {
        static final Placed NOTHING = new Placed(List.of(), new DataFile.Shape(0, List.of()));
    }

    private record Contents(int major, int minor, List<Integer> fieldIds, List<Integer> columns) {}

    /** Takes the named columns in that order, or all if none is named. The others may have any type. */
    ImportedSchema(LanceManifest manifest, List<String> names) {
        List<FieldTree> all = FieldTree.columns(manifest.getFieldsList());
        columns = names.isEmpty() ? all : choose(all, names);
        arrow = new Schema(
                columns.stream().map(ImportedSchema::convert).toList(), new TreeMap<>(manifest.getSchemaMetadataMap()));
        hasPacked = columns.stream().flatMap(FieldTree::all).anyMatch(FieldTree::isPacked);
    }

    private static List<FieldTree> choose(List<FieldTree> all, List<String> names) {
        Map<String, FieldTree> byName = new LinkedHashMap<>();
        all.forEach(column -> byName.put(column.name(), column));
        List<FieldTree> chosen = new ArrayList<>();
        for (String name : names) {
            FieldTree column = byName.get(name);
            if (column == null) {
                throw new InvalidInputException("The Lance dataset has no column '%s'.%s"
                        .formatted(name, NearNames.suggest(name, byName.keySet())));
            }
            chosen.add(column);
        }
        return chosen;
    }

    private static Field convert(FieldTree column) {
        return LanceTypes.toArrow(column).orElseThrow(() -> {
            FieldTree innermost = column.all()
                    .filter(part -> LanceTypes.toArrow(part).isEmpty())
                    .reduce(column, (outer, inner) -> inner);
            return new InvalidInputException(
                    "Column '%s' has the Lance type '%s', which a table cannot hold. Import the other columns (--columns)."
                            .formatted(column.name(), innermost.type()));
        });
    }

    Schema arrow() {
        return arrow;
    }

    /** The columns as the dataset has them. */
    List<FieldTree> columns() {
        return columns;
    }

    /**
     * Refuses a packed struct that has lost fields since a file was written, as a read matches its fields by position.
     * Only the first file of each shape is opened, and only if the schema has a packed struct. This is thread-safe.
     */
    void checkPacked(Placed file, Supplier<List<FileField>> opener) {
        if (!hasPacked || !checked.add(file)) {
            return;
        }
        List<FileField> fields = opener.get();
        for (int position = 0; position < file.columns().size(); position++) {
            List<Integer> leaves = file.shape().leaves().get(position);
            for (int leaf : Set.copyOf(leaves)) {
                List<FileField> path = FileField.path(fields, leaf);
                FileField stored = path.isEmpty() ? null : path.get(path.size() - 1);
                if (stored != null
                        && stored.isPacked()
                        && !stored.isBlob()
                        && leafCount(stored) != Collections.frequency(leaves, leaf)) {
                    throw new InvalidInputException(
                            "Column '%s' has a packed struct from which fields were dropped. Import the other columns (--columns)."
                                    .formatted(columns.get(file.columns().get(position))
                                            .name()));
                }
            }
        }
    }

    private static int leafCount(FileField field) {
        return Math.max(
                1, field.children().stream().mapToInt(ImportedSchema::leafCount).sum());
    }

    /** What each file of a fragment holds. It refuses a fragment that would not read as it does in Lance. */
    List<Placed> place(LanceFragment fragment) {
        List<Placed> files = new ArrayList<>(fragment.getFilesList().size());
        BitSet found = new BitSet();
        for (LanceDataFile file : fragment.getFilesList()) {
            if (placed.size() == CONTENTS_CACHED_MAX) {
                placed.clear();
            }
            Placed held = placed.computeIfAbsent(
                    new Contents(file.getMajor(), file.getMinor(), file.getFieldIdsList(), file.getColumnsList()),
                    contents -> place(file));
            for (int column : held.columns()) {
                if (found.get(column)) {
                    throw new InvalidInputException(
                            ("The fields of column '%s' lie in different files of fragment %d. Compact the dataset"
                                            + " with Lance, which joins them, and import it again.")
                                    .formatted(arrow.getFields().get(column).getName(), fragment.getId()));
                }
                found.set(column);
            }
            files.add(held);
        }
        for (int column = found.nextClearBit(0); column < columns.size(); column = found.nextClearBit(column + 1)) {
            Field field = arrow.getFields().get(column);
            if (!field.isNullable()) {
                throw new MalformedException("fragment %d has no values for the NOT NULL column '%s'"
                        .formatted(fragment.getId(), field.getName()));
            }
        }
        return files;
    }

    private Placed place(LanceDataFile file) {
        if (file.getFieldIdsCount() != file.getColumnsCount()) {
            throw new MalformedException("it does not say where %s keeps its fields".formatted(file.getPath()));
        }
        Map<Integer, Integer> physical = new HashMap<>();
        for (int i = 0; i < file.getFieldIdsCount(); i++) {
            physical.put(file.getFieldIds(i), file.getColumns(i));
        }
        List<Integer> held = new ArrayList<>();
        List<List<Integer>> leaves = new ArrayList<>();
        for (int column = 0; column < columns.size(); column++) {
            List<Integer> numbers = leaves(columns.get(column), physical, -1).toList();
            if (numbers.stream().anyMatch(number -> number >= 0)) {
                held.add(column);
                leaves.add(numbers);
            }
        }
        return held.isEmpty()
                ? Placed.NOTHING
                : new Placed(List.copyOf(held), new DataFile.Shape(minorVersion(file), List.copyOf(leaves)));
    }

    /**
     * The physical column of each leaf that the table has for a field, or -1.
     *
     * @param packed the physical column of a packed struct around the field, or -1
     */
    private static Stream<Integer> leaves(FieldTree tree, Map<Integer, Integer> physical, int packed) {
        int own = packed >= 0 ? packed : physical.getOrDefault(tree.id(), -1);
        if (tree.children().isEmpty() || tree.isBlobV2()) {
            return Stream.of(own);
        }
        // A mark that was set after a file was written says nothing about that file, which then lists the leaves.
        boolean isPacked =
                tree.isPacked() && tree.all().skip(1).allMatch(part -> physical.getOrDefault(part.id(), -1) < 0);
        return tree.children().stream().flatMap(child -> leaves(child, physical, isPacked ? own : packed));
    }

    /** Early 2.0 files are recorded as 0.3. */
    private static int minorVersion(LanceDataFile file) {
        int major = file.getMajor();
        int minor = file.getMinor();
        if (major == 0 ? minor != 3 : major != 2 || minor < 0 || minor > MINOR_VERSION_MAX) {
            throw new InvalidInputException(
                    "The data file %s has Lance's file version %d.%d, and this release reads 2.0 to 2.%d. Write the dataset in one of those."
                            .formatted(file.getPath(), major, minor, MINOR_VERSION_MAX));
        }
        return major == 0 ? 0 : minor;
    }
}
