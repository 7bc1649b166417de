package dev.sarissa.internal.model;

import dev.sarissa.Scan;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** A top-level column: its identity, which is never reused, and its current name and type. */
public record Column(int id, Field field) {
    /** The hidden column in which compaction keeps row ids. A fragment without it has its addresses as ids. */
    public static final Column ROW_ID = new Column(0, Field.notNullable(Scan.ROW_ID, new ArrowType.Int(64, true)));

    /** Row addresses, which are computed and never stored. */
    public static final Column ROW_ADDRESS =
            new Column(-1, Field.notNullable(Scan.ROW_ADDRESS, new ArrowType.Int(64, true)));

    public Column named(String name) {
        return new Column(id, new Field(name, field.getFieldType(), field.getChildren()));
    }

    public String name() {
        return field.getName();
    }
}
