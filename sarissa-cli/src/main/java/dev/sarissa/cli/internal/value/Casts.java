package dev.sarissa.cli.internal.value;

import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Converts whole vectors from one Arrow type to another. */
public final class Casts {
    private Casts() {}

    /** Whether the two types hold the same sort of value, so that only a look at each value can rule a cast out. */
    public static boolean isPlausible(Field from, Field to) {
        Kind source = Kind.of(from);
        Kind target = Kind.of(to);
        if (source == Kind.LIST && target == Kind.LIST) {
            return isPlausible(from.getChildren().get(0), to.getChildren().get(0));
        }
        if (source == Kind.STRUCT && target == Kind.STRUCT) {
            return from.getChildren().stream()
                    .allMatch(child -> to.getChildren().stream()
                            .anyMatch(other -> other.getName().equals(child.getName()) && isPlausible(child, other)));
        }
        return source == Kind.NULL
                || (source == target && (source != Kind.OTHER || from.getType().equals(to.getType())))
                || (source.isNumber() && target.isNumber())
                || (source.hasDate() && target.hasDate());
    }

    /**
     * Fills an empty vector with the values of another, sharing its buffers if the layouts agree.
     *
     * @throws BadValueException if a value would change
     */
    public static void copy(FieldVector from, CellReader reader, FieldVector to, CellWriter writer) {
        Field target = to.getField();
        int rows = from.getValueCount();
        if (canShare(from, target)) {
            share(from, to);
            return;
        }
        to.allocateNew();
        for (int row = 0; row < rows; row++) {
            writer.set(to, target, row, reader.get(from, row));
        }
        to.setValueCount(rows);
    }

    /** Gives an empty vector the buffers of another whose layout is the same, whatever their types mean. */
    public static void share(FieldVector from, FieldVector to) {
        // The roots only borrow the vectors.
        try (ArrowRecordBatch buffers = new VectorUnloader(VectorSchemaRoot.of(from)).getRecordBatch()) {
            new VectorLoader(VectorSchemaRoot.of(to)).load(buffers);
        }
    }

    private static boolean canShare(FieldVector from, Field to) {
        Field source = from.getField();
        List<FieldVector> children = from.getChildrenFromFields();
        if (source.getDictionary() != null
                || !sameLayout(source.getType(), to.getType())
                || children.size() != to.getChildren().size()
                || (!to.isNullable() && from.getNullCount() > 0)) {
            return false;
        }
        for (int i = 0; i < children.size(); i++) {
            Field child = to.getChildren().get(i);
            boolean renamed = Kind.of(to) == Kind.STRUCT
                    && !child.getName().equals(children.get(i).getName());
            if (renamed || !canShare(children.get(i), child)) {
                return false;
            }
        }
        return true;
    }

    private static boolean sameLayout(ArrowType from, ArrowType to) {
        if (from instanceof ArrowType.Timestamp source && to instanceof ArrowType.Timestamp target) {
            return source.getUnit() == target.getUnit()
                    && (source.getTimezone() == null) == (target.getTimezone() == null);
        }
        return from.equals(to);
    }
}
