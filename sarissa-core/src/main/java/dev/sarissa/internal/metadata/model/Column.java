package dev.sarissa.internal.metadata.model;

import dev.sarissa.IndexType;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Scan;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ColumnDefinition;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ColumnFields;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * A top-level column: its identity, which is never reused, and its current name and type.
 *
 * @param tagged all else that the schema says about it. A changed column keeps them, known to this release or not
 * @param path null, unless a scan has selected a nested field of the column. {@code field} is then that one
 */
public record Column(
        int id, Field field, ColumnFields tagged, @Nullable FieldPath path) {
    /** The hidden column in which compaction keeps row ids. A fragment without it has its addresses as ids. */
    public static final Column ROW_ID = new Column(0, Field.notNullable(Scan.ROW_ID, new ArrowType.Int(64, true)));

    /** Row addresses, which are computed and never stored. */
    public static final Column ROW_ADDRESS =
            new Column(-1, Field.notNullable(Scan.ROW_ADDRESS, new ArrowType.Int(64, true)));

    public Column(int id, Field field) {
        this(id, field, ColumnFields.getDefaultInstance());
    }

    public Column(int id, Field field, ColumnFields tagged) {
        this(id, field, tagged, null);
    }

    /** The field that these names lead to through the column's structs, or the column itself if there are none. */
    Column nested(List<String> names) {
        FieldPath nested = new FieldPath(field, names);
        return names.isEmpty() ? this : new Column(id, nested.flattened(), tagged, nested);
    }

    List<String> pathNames() {
        return path == null ? List.of() : path.names();
    }

    /** What to ask a data file for. */
    public Field stored() {
        return path == null ? field : path;
    }

    public Column named(String name) {
        return new Column(id, new Field(name, field.getFieldType(), field.getChildren()), tagged);
    }

    /** The indexes that every new file of it gets. */
    public Set<IndexType> indexes() {
        Set<IndexType> types = EnumSet.allOf(IndexType.class);
        types.removeIf(type -> !switch (type) {
            case ZONE_MAP -> tagged.getZoneMap();
            case BLOOM -> tagged.getBloomFilter();
        });
        return Collections.unmodifiableSet(types);
    }

    /** The same column with the types of index that pass a test. */
    public Column withIndexes(Predicate<IndexType> wanted) {
        ColumnFields.Builder next = tagged.toBuilder()
                .setZoneMap(wanted.test(IndexType.ZONE_MAP))
                .setBloomFilter(wanted.test(IndexType.BLOOM));
        return new Column(id, field, next.build());
    }

    public boolean isComputed() {
        return tagged.hasDefinition();
    }

    /** The default instance, if it is not computed. */
    public ColumnDefinition definition() {
        return tagged.getDefinition();
    }

    public Column withDefinition(ColumnDefinition definition) {
        return new Column(
                id, field, tagged.toBuilder().setDefinition(definition).build());
    }

    public Column withoutDefinition() {
        return new Column(id, field, tagged.toBuilder().clearDefinition().build());
    }

    /** Returns this column, and refuses it if rows may not be given new values of it. */
    public Column checkAssignable(List<Integer> clusterFields) {
        if (clusterFields.contains(id)) {
            throw new InvalidInputException(
                    "'%s' is a cluster column, and cannot be assigned. Delete the rows and append them anew."
                            .formatted(name()));
        }
        return this;
    }

    public String name() {
        return field.getName();
    }
}
