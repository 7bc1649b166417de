package dev.sarissa.internal.interchange;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sarissa.internal.file.StoredFile;
import dev.sarissa.internal.file.lance.Footer;
import dev.sarissa.internal.file.lance.decode.FileField;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.spi.ObjectStore;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Finds how imported files lay out a table's columns, so that an export can describe them as their dataset did. The
 * table's own field no longer says that a column is a blob, a dictionary, JSONB or packed. It is thread-safe.
 */
final class ImportedFiles {
    private static final int SCHEMAS_CACHED_MAX = 64;

    private static final List<FieldTree> BLOB_V2_FIELDS = List.of(
            FieldTree.of("data", "large_binary", true, Map.of(), List.of()),
            FieldTree.of("uri", "string", true, Map.of(), List.of()));

    private final Function<String, ObjectStore> stores;

    private final Cache<DataFile, List<FileField>> schemas = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(SCHEMAS_CACHED_MAX)
            .build();

    ImportedFiles(Function<String, ObjectStore> stores) {
        this.stores = stores;
    }

    /** The physical column of each leaf of an imported column, or -1. */
    static List<Integer> leaves(FileColumn values) {
        return foreign(values).shape().leaves().get(values.position());
    }

    /** A column with the table's names and metadata, and the types and layout of a file that has all its leaves. */
    FieldTree describe(Column column, FileColumn values) {
        try {
            return describe(column.field(), fields(values), new ArrayDeque<>(leaves(values)), 0);
        } catch (MalformedException e) {
            throw mismatch(values, String.valueOf(e.getMessage()));
        }
    }

    /** Takes the field's leaves from the front of the queue. */
    private static FieldTree describe(Field field, List<FileField> file, Deque<Integer> leaves, int depth) {
        List<FileField> path = FileField.path(file, leaves.element());
        if (depth >= path.size()) {
            throw new MalformedException("it lacks the field '%s'".formatted(field.getName()));
        }
        FileField stored = path.get(depth);
        if (stored.isOneColumn()) {
            int number = leaves.element();
            leaves.removeIf(leaf -> leaf == number);
            return whole(field, stored);
        }
        if (field.getChildren().isEmpty()) {
            throw new MalformedException("its field '%s' has another type".formatted(field.getName()));
        }
        List<FieldTree> children = new ArrayList<>();
        for (Field child : field.getChildren()) {
            if (leaves.isEmpty()) {
                throw new MalformedException("it lacks the field '%s'".formatted(child.getName()));
            }
            children.add(describe(child, file, leaves, depth + 1));
        }
        return ExportedFields.tree(field, stored.type(), ExportedFields.metadata(field), children);
    }

    /** A field that the file keeps in one physical column. The fields of a packed struct match by position. */
    private static FieldTree whole(Field field, FileField stored) {
        Map<String, String> metadata = new HashMap<>(ExportedFields.metadata(field));
        String type = stored.type();
        if (stored.mayHaveSidecars()) {
            metadata.put(LanceTypes.EXTENSION_KEY, LanceTypes.BLOB_V2_EXTENSION);
            return ExportedFields.tree(field, type, metadata, BLOB_V2_FIELDS);
        } else if (stored.isPacked()) {
            LanceTypes.PACKED_KEYS.forEach(key -> metadata.put(key, "true"));
        } else if (stored.isBlob()) {
            metadata.put(LanceTypes.BLOB_KEY, "true");
        } else if (type.equals(LanceTypes.JSON)) {
            metadata.putAll(LanceTypes.JSONB_METADATA);
        }
        List<FileField> parts = stored.children();
        if (!parts.isEmpty() && parts.size() != field.getChildren().size()) {
            throw new MalformedException("its packed struct '%s' has other fields".formatted(field.getName()));
        }
        List<FieldTree> children = IntStream.range(0, parts.size())
                .mapToObj(i -> whole(field.getChildren().get(i), parts.get(i)))
                .toList();
        return ExportedFields.tree(field, type, metadata, children);
    }

    /** The physical column of each of a column's {@linkplain FieldTree#stored stored fields}. */
    List<Integer> columns(FieldTree column, FileColumn values) {
        List<Integer> leaves = leaves(values).stream().distinct().toList();
        int minorVersion = foreign(values).shape().minorVersion();
        int count = (int) column.stored(minorVersion).count();
        List<Integer> numbers;
        if (minorVersion > 0) {
            numbers = leaves;
        } else if (column.stored(0).allMatch(part -> part.isOneColumn() || !part.isStruct())) {
            numbers = IntStream.rangeClosed(leaves.get(0) - count + 1, leaves.get(0))
                    .boxed()
                    .toList();
        } else {
            // A struct's own column need not be just before its first field, as the file may hold dropped ones.
            List<FileField> file = fields(values);
            numbers = leaves.stream()
                    .flatMap(leaf -> FileField.path(file, leaf).stream())
                    .map(FileField::column)
                    .distinct()
                    .toList();
        }
        if (numbers.size() != count) {
            throw mismatch(values, "it lays out column '%s' unlike the others".formatted(column.name()));
        }
        return numbers;
    }

    private List<FileField> fields(FileColumn values) {
        return schemas.get(
                values.file(), file -> Footer.metadata(store(values), file).fields());
    }

    private RuntimeException mismatch(FileColumn values, String fault) {
        return StoredFile.of(store(values), values.file()).corrupt("is not what its dataset's manifest said: " + fault);
    }

    private ObjectStore store(FileColumn values) {
        return stores.apply(foreign(values).base());
    }

    private static DataFile.Foreign foreign(FileColumn values) {
        return requireNonNull(values.file().foreign());
    }
}
