package dev.sarissa.internal.metadata.model;

import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.List;
import java.util.Locale;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** What {@code is_fresh} and {@code is_stale} in a predicate read: a column of booleans that no file holds. */
public enum StateTest {
    IS_FRESH(-4),
    IS_STALE(-5);

    /** Stands where a layer names its file. The rows of that layer are the true ones. */
    private static final FileColumn NO_FILE =
            new FileColumn(new DataFile(new ObjectId(0, 0), Integer.MAX_VALUE, 0, 0, 0), 0, Bounds.UNKNOWN, List.of());

    private final int firstId;

    StateTest(int firstId) {
        this.firstId = firstId;
    }

    /** The test that a field id stands for, or null for any other column. */
    public static @Nullable StateTest of(int fieldId) {
        return fieldId > IS_FRESH.firstId ? null : fieldId % 2 == 0 ? IS_FRESH : IS_STALE;
    }

    /** The column that a field id tests, or that id itself if it is of no test. */
    public static int subjectOf(int fieldId) {
        StateTest test = of(fieldId);
        return test == null ? fieldId : (test.firstId - fieldId) / 2 + 1;
    }

    public Column on(Column computed) {
        String name = "%s(%s)".formatted(name().toLowerCase(Locale.ROOT), computed.name());
        return new Column(firstId - 2 * (computed.id() - 1), Field.nullable(name, ArrowType.Bool.INSTANCE));
    }

    /** The layers of such a column in a slice. The first one covers every row, so that none is taken for null. */
    public static List<Values> layers(int fragmentRows, RoaringBitmap passing) {
        RowSet all = RowSet.all(fragmentRows);
        RowSet rows = RowSet.of(passing);
        return List.of(new Values(NO_FILE, all, all), new Values(NO_FILE, rows, rows));
    }

    public static RowSet passing(List<Values> layers) {
        return layers.get(1).rows();
    }
}
