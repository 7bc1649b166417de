package dev.sarissa.internal.filter;

import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.types.Extensions;
import java.io.Serializable;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** A column, or a field of a struct inside one. */
record Reference(int fieldId, List<Integer> path, String name, ValueType type, boolean isUuid)
        implements Operand, Serializable {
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
        return new Reference(
                column.id(),
                List.copyOf(path),
                name.toString(),
                ValueType.of(field.getType()),
                Extensions.isUuid(field));
    }

    /** Only top-level columns have bounds. If those say that a struct is always null, so is its field; else they say nothing. */
    Bounds within(Bounds bounds) {
        return !path.isEmpty() && bounds.mayHaveValue() ? Bounds.UNKNOWN : bounds;
    }
}
