package dev.sarissa.testing;

import static java.util.Objects.requireNonNull;

import dev.sarissa.types.RowCopier;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DateMilliVector;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.IntervalMonthDayNanoVector;
import org.apache.arrow.vector.TimeMilliVector;
import org.apache.arrow.vector.TimeSecVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** The columns of {@link RandomPredicates} whose types DuckDB lacks. It holds the same values in a near type. */
public final class StoredTypes {
    private static final Map<String, ArrowType> TYPES = Map.ofEntries(
            Map.entry("f16", new ArrowType.FloatingPoint(FloatingPointPrecision.HALF)),
            Map.entry("d76", new ArrowType.Decimal(76, 40, 256)),
            Map.entry("ls", ArrowType.LargeUtf8.INSTANCE),
            Map.entry("lbin", ArrowType.LargeBinary.INSTANCE),
            Map.entry("pair", new ArrowType.FixedSizeBinary(2)),
            Map.entry("d_ms", new ArrowType.Date(DateUnit.MILLISECOND)),
            Map.entry("tm_s", new ArrowType.Time(TimeUnit.SECOND, 32)),
            Map.entry("tm_ms", new ArrowType.Time(TimeUnit.MILLISECOND, 32)),
            Map.entry("span_ms", new ArrowType.Duration(TimeUnit.MILLISECOND)),
            Map.entry("span_ns", new ArrowType.Duration(TimeUnit.NANOSECOND)));

    private StoredTypes() {}

    /** A copy of a batch from DuckDB, with each column in its own type. */
    public static VectorSchemaRoot convert(VectorSchemaRoot batch, BufferAllocator allocator) {
        List<Field> fields = batch.getSchema().getFields().stream()
                .map(field -> TYPES.containsKey(field.getName())
                        ? Field.nullable(field.getName(), TYPES.get(field.getName()))
                        : field)
                .toList();
        VectorSchemaRoot copy = RowCopier.newBatch(new Schema(fields), allocator);
        for (FieldVector from : batch.getFieldVectors()) {
            FieldVector to = copy.getVector(from.getName());
            for (int row = 0; row < batch.getRowCount(); row++) {
                if (!TYPES.containsKey(from.getName())) {
                    RowCopier.copy(from, row, 1, to, row);
                } else if (!from.isNull(row)) {
                    convert(from, to, row);
                }
            }
        }
        copy.setRowCount(batch.getRowCount());
        return copy;
    }

    private static void convert(FieldVector from, FieldVector to, int row) {
        Object value = requireNonNull(from.getObject(row));
        if (to instanceof Float2Vector halves) {
            halves.setSafeWithPossibleTruncate(row, (Float) value);
        } else if (to instanceof Decimal256Vector decimals) {
            decimals.setSafe(row, ((BigDecimal) value).setScale(decimals.getScale()));
        } else if (to instanceof FixedSizeBinaryVector pairs) {
            pairs.setSafe(row, (byte[]) value);
        } else if (to instanceof DateMilliVector dates) {
            dates.setSafe(row, ((DateDayVector) from).get(row) * 86_400_000L);
        } else if (to instanceof TimeSecVector times) {
            times.setSafe(row, (int) ((Long) value / 1_000_000));
        } else if (to instanceof TimeMilliVector times) {
            times.setSafe(row, (int) ((Long) value / 1000));
        } else if (to instanceof DurationVector spans) {
            long nanos = IntervalMonthDayNanoVector.getNanoseconds(from.getDataBuffer(), row);
            spans.setSafe(row, spans.getUnit() == TimeUnit.NANOSECOND ? nanos : nanos / 1_000_000);
        } else {
            ((VariableWidthFieldVector) to).setSafe(row, ((VariableWidthFieldVector) from).get(row));
        }
    }
}
