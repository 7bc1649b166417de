package dev.sarissa.internal.interchange;

import dev.sarissa.internal.file.lance.PhysicalColumns;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.Values;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Decides which values an export can point at, and how it describes them. Lance has three rules:
 *
 * <ol>
 *   <li>A column of a fragment is one whole column of one file.
 *   <li>A column has one layout in all files. So it stays a blob, a dictionary, JSONB, a map or packed only while all
 *       its values are imported ones. Otherwise it gets the plain layout, in which a table writes.
 *   <li>A dataset has files of one version, unless it sets a flag that only recent releases know. The flag is used for
 *       imported 2.2 files, and where the import had several versions. Beside imported 2.0 files, which the oldest
 *       releases read, the smaller part is rewritten in the version of the larger.
 * </ol>
 */
final class ExportPlan {
    /** The x of the version 2.x of a table's own files. */
    static final int OWN_VERSION = 1;

    private final List<Column> columns;
    private final boolean isCopy;

    /** By column index, one imported file's values. A dataset's files all lay out a column in the same way. */
    private final Map<Integer, FileColumn> samples = new HashMap<>();

    /** The columns that have values other than whole imported ones that Lance can read in place. */
    private final BitSet changed = new BitSet();

    /** The columns whose imported values fit the exported schema. */
    private final BitSet fitting = new BitSet();

    private final BitSet importedVersions = new BitSet();
    private long importedBytes;
    private long ownBytes;

    private final Set<String> warnings = new LinkedHashSet<>();
    private final int writtenVersion;
    private final ExportedSchema schema;

    /**
     * Makes the plan, for which it reads the footer of one file of each imported column.
     *
     * @param slices all fragments, or none if the export points at no imported file
     */
    ExportPlan(List<Column> columns, Stream<FragmentSlice> slices, ImportedFiles imported, boolean isCopy) {
        this.columns = columns;
        this.isCopy = isCopy;
        slices.forEachOrdered(this::survey);
        Map<Integer, FieldTree> originals = new HashMap<>();
        samples.forEach((index, sample) -> {
            FieldTree original = imported.describe(columns.get(index), sample);
            originals.put(index, original);
            changed.set(index, changed.get(index) || !isShareable(original));
        });
        boolean hasOnlyOldImports = importedVersions.length() == 1;
        boolean staysOld = hasOnlyOldImports
                && importedBytes >= ownBytes
                && changed.stream()
                        .noneMatch(i -> hasNullableStruct(columns.get(i).field()));
        writtenVersion = staysOld ? 0 : OWN_VERSION;
        boolean sharesImports = staysOld || !hasOnlyOldImports;
        List<FieldTree> described = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            described.add(describe(i, originals.get(i), sharesImports));
        }
        schema = new ExportedSchema(described);
    }

    private void survey(FragmentSlice slice) {
        Set<DataFile> files = new HashSet<>();
        for (int i = 0; i < columns.size(); i++) {
            FileColumn values = whole(slice, i);
            DataFile.Foreign foreign = values == null ? null : values.file().foreign();
            if (values != null && foreign != null) {
                samples.putIfAbsent(i, values);
                importedVersions.set(foreign.shape().minorVersion());
                importedBytes += files.add(values.file()) ? values.file().bytes() : 0;
            } else if (!slice.layers().get(i).isEmpty()) {
                changed.set(i);
                ownBytes += values != null && files.add(values.file())
                        ? values.file().bytes()
                        : 0;
            }
        }
        if (isEmpty(slice)) {
            changed.set(0);
        }
    }

    /** Lance reads a column with no file as null, but refuses a fragment with none. So its first column is written. */
    static boolean isEmpty(FragmentSlice slice) {
        return slice.layers().stream().allMatch(List::isEmpty);
    }

    /** Version 2.0 has no way to say that a struct is null. */
    private static boolean hasNullableStruct(Field field) {
        return (field.getType() instanceof ArrowType.Struct && field.isNullable())
                || field.getChildren().stream().anyMatch(ExportPlan::hasNullableStruct);
    }

    /** Describes a column as its imported files have it if no other file need hold it, and otherwise as plain. */
    private FieldTree describe(int index, @Nullable FieldTree original, boolean sharesImports) {
        if (original != null && sharesImports && !changed.get(index)) {
            fitting.set(index);
            return original;
        }
        Column column = columns.get(index);
        List<String> differences = new ArrayList<>();
        FieldTree plain = ExportedFields.plain(column.field(), differences::add);
        if (original != null && original.hasLayoutOf(plain)) {
            fitting.set(index, sharesImports);
        } else if (original != null && differences.isEmpty()) {
            differences.add("is rewritten in Lance's plain layout, and no longer has the one that it was imported in");
        }
        differences.forEach(difference -> warnings.add("Column '%s' %s.".formatted(column.name(), difference)));
        return plain;
    }

    /**
     * Lance cannot read two layouts back from an export. It seeks the bytes of a blob from before version 2.2 only in
     * the dataset's own directory, and its scan takes the items of a fixed-size list of structs for rows.
     */
    private static boolean isShareable(FieldTree column) {
        return column.all()
                .noneMatch(part -> part.isMarked(LanceTypes.BLOB_KEY)
                        || (part.type().startsWith("fixed_size_list:")
                                && !part.children().isEmpty()));
    }

    /** The file column that has all of a fragment's values of the column at an index, as Lance would read them. */
    private @Nullable FileColumn whole(FragmentSlice slice, int index) {
        List<Values> layers = slice.layers().get(index);
        if (layers.size() != 1) {
            return null;
        }
        FileColumn values = layers.get(0).column();
        if (layers.get(0).rows().count() != slice.rows() || values.file().rows() != slice.rows()) {
            return null;
        }
        boolean isComplete = values.file().foreign() == null
                ? PhysicalColumns.isAsExported(columns.get(index).field(), values.bounds())
                : !ImportedFiles.leaves(values).contains(-1);
        return isComplete ? values : null;
    }

    /** The values that the export points at for the column at an index, or null if it must write them. */
    @Nullable
    FileColumn shared(FragmentSlice slice, int index) {
        FileColumn values = isCopy ? null : whole(slice, index);
        if (values == null) {
            return null;
        }
        return (values.file().foreign() == null ? writtenVersion == OWN_VERSION : fitting.get(index)) ? values : null;
    }

    /** The x of the version 2.x of the files that the export writes. */
    int writtenVersion() {
        return writtenVersion;
    }

    ExportedSchema schema() {
        return schema;
    }

    Set<String> warnings() {
        return warnings;
    }
}
