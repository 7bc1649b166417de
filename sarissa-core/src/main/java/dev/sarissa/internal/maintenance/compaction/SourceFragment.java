package dev.sarissa.internal.maintenance.compaction;

import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.RowSets;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.storage.object.ObjectId;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/**
 * A fragment as the planner read it.
 *
 * @param patched the layers of each column that has patches in it, by field id
 * @param deadBytes those of dropped and overwritten columns, if it is rewritten for their sake
 */
record SourceFragment(long id, Fragment fragment, Map<Integer, List<Values>> patched, long deadBytes)
        implements Serializable {
    List<Values> layers(int fieldId) {
        List<Values> layers = patched.get(fieldId);
        if (layers != null) {
            return layers;
        }
        FileColumn birth = fragment.birthColumn(fieldId);
        return birth == null ? List.of() : List.of(Values.whole(birth));
    }

    FragmentSlice slice(List<Column> columns, RowSet hidden) {
        return new FragmentSlice(
                id,
                fragment.rows(),
                hidden,
                columns.stream().map(column -> layers(column.id())).toList());
    }

    /**
     * The rows in which a column was ever written. A new file holds a null both for a cell that a job computed as null
     * and for one that it has yet to fill, so only this set tells a later fill which rows are left.
     */
    RoaringBitmap written(int fieldId, RowSets rowSets) {
        return rowSets.written(layers(fieldId));
    }

    boolean isBornWithValues(int fieldId) {
        return layers(fieldId).stream()
                .map(Values::column)
                .filter(column ->
                        column.bounds().mayHaveValue() || column.bounds().mayHaveNan())
                .anyMatch(column -> isBornWith(column.file()));
    }

    boolean isBornWith(DataFile file) {
        return fragment.files().stream().anyMatch(birth -> birth.file().id().equals(file.id()));
    }

    boolean isWhollyWritten(int fieldId) {
        List<Values> layers = layers(fieldId);
        return !layers.isEmpty() && layers.get(0).rows().count() == fragment.rows();
    }

    /** The size of its files, with each counted once however many columns it serves. */
    long bytes() {
        if (patched.isEmpty()) {
            return fragment.bytes();
        }
        Map<ObjectId, Long> shares = new HashMap<>();
        fragment.files()
                .forEach(file -> shares.put(file.file().id(), file.file().bytes()));
        patched.values()
                .forEach(layers -> layers.forEach(
                        layer -> shares.merge(layer.column().file().id(), layer.bytes(), Math::max)));
        return shares.values().stream().mapToLong(Long::longValue).sum();
    }

    /** About how much memory it takes, in units of one patch. */
    long weight() {
        long weight = 1;
        for (BirthFile file : fragment.files()) {
            weight += 1 + file.fieldIds().size() / 4;
        }
        for (List<Values> layers : patched.values()) {
            weight += Math.max(1, layers.size());
        }
        return weight;
    }

    /** The bytes that it counts for against the target. */
    long liveBytes() {
        long bytes = deadBytes > 0 ? Math.max(0, bytes() - deadBytes) : Math.max(bytes(), fragment.mergedBytes());
        return (long) ((double) bytes * fragment.liveRows() / fragment.rows());
    }
}
