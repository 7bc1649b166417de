package dev.sarissa.internal.file.lance.decode;

import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.types.ColumnTypes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * A part of a table's column, and where a file keeps it.
 *
 * @param field the part as the table has it
 * @param stored the part as the file has it, or null if the file was written without it
 * @param children one for each child of {@code field}, unless that is a leaf
 * @param flag for a struct that the file records as never null, the boolean that is false where it is null
 */
public record StoredPart(
        Field field,
        @Nullable FileField stored,
        List<StoredPart> children,
        @Nullable StoredPart flag) {
    /** The name of a struct's last field, if that is its flag. */
    public static final String FLAG = "_sarissa_valid";

    private static final Field FLAG_FIELD = Field.nullable(FLAG, ArrowType.Bool.INSTANCE);

    /** Matches a column of one of the table's own files, whose parts are the table's in order. */
    public static StoredPart byPosition(Field field, FileField stored) {
        if (stored.children().isEmpty()) {
            return leaf(field, stored);
        }
        List<FileField> all = stored.children();
        int count = field.getChildren().size();
        boolean flagged = all.size() == count + 1 && all.get(count).name().equals(FLAG);
        if (!flagged && all.size() != count) {
            throw misfit(field);
        }
        List<StoredPart> children = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            children.add(byPosition(field.getChildren().get(i), all.get(i)));
        }
        return parent(field, stored, children, flagged ? leaf(FLAG_FIELD, all.get(count)) : null);
    }

    /**
     * Matches a column of an imported file.
     *
     * @param columns the physical column of each of the field's leaves, or -1 where the file lacks it
     */
    public static StoredPart byColumns(Field field, List<Integer> columns, List<FileField> siblings) {
        if (columns.size() != leaves(field).count()) {
            throw misfit(field);
        }
        int[] present = columns.stream().mapToInt(c -> c).filter(c -> c >= 0).toArray();
        if (present.length == 0) {
            return new StoredPart(field, null, List.of(), null);
        }
        FileField stored = siblings.stream()
                .filter(sibling -> Arrays.stream(present).allMatch(sibling::holds))
                .findFirst()
                .orElseThrow(() -> misfit(field));
        if (isLeaf(field)) {
            return leaf(field, stored);
        }
        if (stored.isPacked()) {
            return byPosition(field, stored);
        }
        List<StoredPart> children = new ArrayList<>();
        int start = 0;
        for (Field child : field.getChildren()) {
            int end = start + (int) leaves(child).count();
            children.add(byColumns(child, columns.subList(start, end), stored.children()));
            start = end;
        }
        return parent(field, stored, children, null);
    }

    /**
     * This part with only the fields of structs that lie on a path of names. A packed struct is one physical column, and
     * stays whole. So does a struct whose wanted field the file lacks, since some leaf has to say where it is null.
     */
    public StoredPart along(List<String> names) {
        if (names.isEmpty() || stored == null || stored.isPacked()) {
            return this;
        }
        StoredPart wanted = children.stream()
                .filter(child -> child.field.getName().equals(names.get(0)))
                .findFirst()
                .orElseThrow()
                .along(names.subList(1, names.size()));
        Field narrowed = new Field(field.getName(), field.getFieldType(), List.of(wanted.field));
        return wanted.stored == null ? this : new StoredPart(narrowed, stored, List.of(wanted), flag);
    }

    /** Whether Lance stores a field in one piece, as it does a scalar and fixed-size lists of fixed-width scalars. */
    public static boolean isLeaf(Field field) {
        return ValueShape.of(field) != null;
    }

    /** A field's leaves, depth first. */
    public static Stream<Field> leaves(Field field) {
        return isLeaf(field) ? Stream.of(field) : field.getChildren().stream().flatMap(StoredPart::leaves);
    }

    private static StoredPart leaf(Field field, FileField stored) {
        boolean fits = stored.isBlob()
                ? field.getType() instanceof ArrowType.LargeBinary || field.getType() instanceof ArrowType.Binary
                : stored.children().isEmpty() && isLeaf(field) && TypeNames.holds(stored.type(), field);
        if (!fits) {
            throw misfit(field);
        }
        return new StoredPart(field, stored, List.of(), null);
    }

    private static StoredPart parent(
            Field field, FileField stored, List<StoredPart> children, @Nullable StoredPart flag) {
        boolean fits = switch (field.getType().getTypeID()) {
            case Struct -> stored.type().equals(TypeNames.STRUCT);
            case List, LargeList, Map -> stored.isList() && flag == null;
            case FixedSizeList ->
                flag == null && (stored.isList() || stored.type().startsWith("fixed_size_list"));
            default -> false;
        };
        if (!fits) {
            throw misfit(field);
        }
        return new StoredPart(field, stored, children, flag);
    }

    private static MalformedException misfit(Field field) {
        return new MalformedException(
                "it has no %s where '%s' should be".formatted(ColumnTypes.describe(field), field.getName()));
    }
}
