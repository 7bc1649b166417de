package dev.sarissa.internal.write;

import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.lineage.Placement;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSets;
import dev.sarissa.internal.metadata.model.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.roaringbitmap.RoaringBitmap;

/** Edits the patches of a column of a fragment. */
public final class Patches {
    private Patches() {}

    /**
     * Lays new patches of one change over a fragment's. An older patch whose live rows they all cover gives up its file.
     *
     * <p>Under a publish it stays as a trace: if an update wrote a cell and job A then recomputed it, job B, which began
     * before both, must still leave that cell alone. Under an update it goes. Whoever missed the older patch has missed
     * the update too, and any job that had the rows done counts updated cells as done.
     */
    public static void add(Draft draft, int fieldId, long fragmentId, Fragment fragment, List<Patch> added) {
        List<Patch> existing = draft.patches(fieldId, fragmentId);
        List<Patch> patches = new ArrayList<>(existing.size() + added.size());
        if (!existing.isEmpty()) {
            RowSets rowSets = draft.storage();
            RoaringBitmap hidden = rowSets.load(fragment.deleted()).clone();
            added.stream()
                    .filter(patch -> patch.values() != null)
                    .forEach(patch -> hidden.or(rowSets.load(patch.rows())));
            boolean updates = added.get(0).cause() == Patch.Cause.UPDATE;
            int hiddenRows = hidden.getCardinality();
            for (Patch patch : existing) {
                if (patch.rows().count() > hiddenRows || !hidden.contains(rowSets.load(patch.rows()))) {
                    patches.add(patch);
                } else if (!updates) {
                    patch.trace().ifPresent(patches::add);
                }
            }
        }
        patches.addAll(added);
        draft.setPatches(fieldId, fragmentId, patches);
    }

    /**
     * Makes some cells unwritten again, with no file of nulls: every layer gives up those rows. A birth file cannot, so its
     * column becomes a patch first. Returns the fragment as it is then.
     */
    public static Fragment clear(Draft draft, int fieldId, long fragmentId, Fragment fragment, Patch clearing) {
        RoaringBitmap rows = draft.storage().load(clearing.rows());
        List<Patch> existing = new ArrayList<>(draft.patches(fieldId, fragmentId));
        FileColumn birth = fragment.birthColumn(fieldId);
        Fragment after = fragment.withFieldIds(id -> id == fieldId ? BirthFile.UNUSED : id);
        if (birth != null) {
            existing.add(0, Patch.fold(0, Values.whole(birth)));
            draft.setFragment(fragmentId, after);
        }
        List<Patch> patches = new ArrayList<>();
        for (Patch patch : existing) {
            Placement whole = Placement.of(fragmentId, patch, draft.storage());
            if (patch.values() == null || !RoaringBitmap.intersects(whole.rows(), rows)) {
                patches.add(patch);
            } else if (rows.contains(whole.rows())) {
                patch.trace().ifPresent(patches::add);
            } else {
                patches.add(whole.without(rows).toPatch(patch, draft::store));
            }
        }
        patches.add(clearing);
        draft.setPatches(fieldId, fragmentId, patches);
        return after;
    }

    /** Changes what a fragment's patches in one column say of their files. Their rows, stamps and order stay. */
    static void editFiles(Draft draft, int fieldId, long fragmentId, UnaryOperator<FileColumn> edit) {
        List<Patch> patches = draft.patches(fieldId, fragmentId);
        List<Patch> edited = patches.stream().map(patch -> edited(patch, edit)).toList();
        if (!edited.equals(patches)) {
            draft.setPatches(fieldId, fragmentId, edited);
        }
    }

    private static Patch edited(Patch patch, UnaryOperator<FileColumn> edit) {
        Values values = patch.values();
        return values == null
                ? patch
                : patch.moved(patch.rows(), new Values(edit.apply(values.column()), values.fileRows(), values.rows()));
    }

    /** Names the change that wrote a patch, for an error. */
    public static String author(Content content, Patch patch) {
        if (patch.cause().isCorrection()) {
            return patch.cause() == Patch.Cause.CLEAR ? "a restore" : "an update";
        }
        JobRecord job = content.job(patch.job());
        return job == null ? "a column replacement" : "the publish of job '" + job.name() + "'";
    }
}
