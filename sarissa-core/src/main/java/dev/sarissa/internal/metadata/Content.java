package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.model.CellMarks;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.metadata.tree.Totals;
import dev.sarissa.internal.metadata.tree.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Look-ups in a table's state: a committed version, or one that a change is drafting. */
public interface Content {
    TableStorage storage();

    Header header();

    @Nullable
    Fragment fragment(long fragmentId);

    /** The fragments from this id on, in id order. */
    Stream<Entry<Fragment>> fragmentsFrom(long fragmentId);

    /** A fragment's patches in one column, oldest first. They outlive a rewritten fragment until cleanup. */
    List<Patch> patches(int fieldId, long fragmentId);

    /** What is recorded of a computed column's cells in a fragment, if anything is. */
    @Nullable
    CellMarks marks(int fieldId, long fragmentId);

    /** The fragments in a range of ids whose marks in a column have totals that pass a test, as any larger totals must. */
    Stream<Long> marked(int fieldId, long firstId, long belowId, Predicate<Totals> wanted);

    Settled settled(int fieldId);

    /** The compaction that replaced a fragment, if one did and cleanup has kept it. */
    @Nullable
    Rewrite successor(long fragmentId);

    /** The compaction that made a fragment, if one did and cleanup has kept it. */
    @Nullable
    Rewrite origin(long fragmentId);

    @Nullable
    JobRecord job(long jobKey);

    /** For {@link #marked}. */
    static Stream<Long> marked(Tree<CellMarks> marks, long firstId, long belowId, Predicate<Totals> wanted) {
        return marks.scan(firstId, belowId - 1, summary -> wanted.test(summary.totals()))
                .filter(entry -> wanted.test(MarksCodec.INSTANCE.totals(entry.value())))
                .map(Entry::key);
    }

    default TableSchema schema() {
        return header().schema().load(storage().objects());
    }

    /** The values that a column has in a fragment, oldest first, from the newest layer that covers it all. */
    default List<Values> layers(int fieldId, long fragmentId, Fragment fragment) {
        List<Values> layers = new ArrayList<>(1);
        FileColumn birth = fragment.birthColumn(fieldId);
        if (birth != null) {
            layers.add(Values.whole(birth));
        }
        for (Patch patch : fieldId > Column.ROW_ID.id() ? patches(fieldId, fragmentId) : List.<Patch>of()) {
            Values values = patch.values();
            if (values != null) {
                if (values.rows().count() == fragment.rows()) {
                    layers.clear();
                }
                layers.add(values);
            }
        }
        return layers;
    }
}
