package dev.sarissa.internal.metadata;

import dev.sarissa.internal.file.SortKeys;
import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.tree.Summary;
import dev.sarissa.internal.storage.object.Bounds;
import java.util.Arrays;

/** What the fragment tree's summaries tell of the files that fragments were born with. */
public final class Births {
    /**
     * Stands among a summary's columns for the highest field id that a fragment was born with. Ids only grow, so it
     * shows in a few bytes that a subtree was born with none of the columns that were added since.
     */
    static final int HIGHEST_FIELD = Integer.MAX_VALUE;

    private Births() {}

    static Bounds highestField(Fragment fragment) {
        int highest = Column.ROW_ID.id();
        for (BirthFile file : fragment.files()) {
            for (int fieldId : file.fieldIds()) {
                highest = Math.max(highest, fieldId);
            }
        }
        return new Bounds(false, false, true, Bounds.NOTHING.min(), SortKeys.ofLong(highest));
    }

    /** The bounds of the values that the fragments of a subtree were born with in a column. */
    public static Bounds bounds(Summary subtree, int fieldId) {
        Bounds known = subtree.bounds().get(fieldId);
        if (known != null) {
            return known;
        }
        byte[] highest =
                subtree.bounds().getOrDefault(HIGHEST_FIELD, Bounds.UNKNOWN).max();
        return highest != null && Arrays.compareUnsigned(highest, SortKeys.ofLong(fieldId)) < 0
                ? Bounds.ALL_NULL
                : Bounds.UNKNOWN;
    }
}
