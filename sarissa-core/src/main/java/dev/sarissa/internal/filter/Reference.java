package dev.sarissa.internal.filter;

import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.types.Extensions;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** A column, or a field of a struct inside one. */
final class Reference implements Operand, Serializable {
    private static final long serialVersionUID = 1;

    private final int fieldId;
    private final int[] path;
    private final String name;
    private final ValueType type;
    private final boolean isUuid;

    private Reference(int fieldId, int[] path, String name, Field field) {
        this.fieldId = fieldId;
        this.path = path;
        this.name = name;
        type = ValueType.of(field.getType());
        isUuid = Extensions.isUuid(field);
    }

    /** The column itself if {@code path} is empty; each of its elements picks a field of a struct by position. */
    static Reference to(Column column, List<Integer> path) {
        Field field = column.field();
        StringBuilder name = new StringBuilder(column.name());
        for (int position : path) {
            if (!(field.getType() instanceof ArrowType.Struct)) {
                throw new IllegalArgumentException(name + " is not a struct");
            }
            field = field.getChildren().get(position);
            name.append('.').append(field.getName());
        }
        return new Reference(column.id(), path.stream().mapToInt(i -> i).toArray(), name.toString(), field);
    }

    int fieldId() {
        return fieldId;
    }

    int[] path() {
        return path;
    }

    String name() {
        return name;
    }

    ValueType type() {
        return type;
    }

    boolean isUuid() {
        return isUuid;
    }

    /** Only top-level columns have bounds. If those say that a struct is always null, so is its field; else they say nothing. */
    Bounds within(Bounds bounds) {
        return path.length > 0 && bounds.mayHaveValue() ? Bounds.UNKNOWN : bounds;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Reference that && fieldId == that.fieldId && Arrays.equals(path, that.path);
    }

    @Override
    public int hashCode() {
        return 31 * fieldId + Arrays.hashCode(path);
    }
}
