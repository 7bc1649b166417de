package dev.sarissa.internal.metadata.model;

import dev.sarissa.IndexType;
import dev.sarissa.Scan;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * A top-level column: its identity, which is never reused, and its current name and type.
 *
 * @param indexes the indexes that every new file of it gets
 */
public record Column(int id, Field field, Set<IndexType> indexes) {
    /** The hidden column in which compaction keeps row ids. A fragment without it has its addresses as ids. */
    public static final Column ROW_ID = new Column(0, Field.notNullable(Scan.ROW_ID, new ArrowType.Int(64, true)));

    /** Row addresses, which are computed and never stored. */
    public static final Column ROW_ADDRESS =
            new Column(-1, Field.notNullable(Scan.ROW_ADDRESS, new ArrowType.Int(64, true)));

    public Column(int id, Field field) {
        this(id, field, Set.of());
    }

    public Column named(String name) {
        return new Column(id, new Field(name, field.getFieldType(), field.getChildren()), indexes);
    }

    /** The same column with the types of index that pass a test. */
    public Column withIndexes(Predicate<IndexType> wanted) {
        Set<IndexType> types = EnumSet.allOf(IndexType.class);
        types.removeIf(wanted.negate());
        return new Column(id, field, Collections.unmodifiableSet(types));
    }

    public String name() {
        return field.getName();
    }
}
