package dev.sarissa.internal.metadata.model;

import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/**
 * A struct column of which a read wants one nested field. It describes the whole column, as a file has to be matched to
 * that, but the vector that is read for it may lack the fields that are off the path.
 */
public final class FieldPath extends Field {
    private final List<String> names;

    /** Each name picks a field of the struct before it, starting from the column. */
    FieldPath(Field column, List<String> names) {
        super(column.getName(), column.getFieldType(), column.getChildren());
        this.names = List.copyOf(names);
    }

    public List<String> names() {
        return names;
    }

    /** The nested field as a column: named by its path, and null wherever a struct around it is. */
    public Field flattened() {
        Field field = this;
        boolean nullable = isNullable();
        for (String name : names) {
            field = field.getChildren().stream()
                    .filter(child -> child.getName().equals(name))
                    .findFirst()
                    .orElseThrow();
            nullable |= field.isNullable();
        }
        return new Field(
                getName() + "." + String.join(".", names),
                new FieldType(nullable, field.getType(), null, field.getMetadata()),
                field.getChildren());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return super.equals(other) && (!(other instanceof FieldPath that) || names.equals(that.names));
    }

    @Override
    public int hashCode() {
        return super.hashCode();
    }
}
