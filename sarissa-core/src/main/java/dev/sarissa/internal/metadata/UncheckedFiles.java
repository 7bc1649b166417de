package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/** Finds the data files that {@linkplain DataFile#lacksBlockChecksums lack block checksums}. */
public final class UncheckedFiles {
    private UncheckedFiles() {}

    /**
     * An entry that names such a file.
     *
     * @param fieldId the column of a patch, or {@link BirthFile#UNUSED} for a birth file
     * @param rows the file's rows that it uses
     */
    public record Use(DataFile file, int fieldId, int rows) {}

    /** A fragment's entries, birth files first. */
    public static List<Use> in(Content content, long fragmentId, Fragment fragment) {
        List<Use> uses = new ArrayList<>();
        for (BirthFile birth : fragment.files()) {
            if (birth.file().lacksBlockChecksums()) {
                uses.add(new Use(birth.file(), BirthFile.UNUSED, fragment.rows()));
            }
        }
        for (Column column : content.schema().columns()) {
            for (Patch patch : content.patches(column.id(), fragmentId)) {
                Values values = patch.values();
                if (values != null && values.column().file().lacksBlockChecksums()) {
                    uses.add(new Use(
                            values.column().file(), column.id(), values.rows().count()));
                }
            }
        }
        return uses;
    }

    /**
     * The size of all such files, each counted once. A file that one fragment uses whole is no other's, so only the ids
     * of the rest are remembered.
     *
     * @param enough the count stops once it is above this
     */
    public static long bytes(Content content, long enough) {
        Set<ObjectId> shared = new HashSet<>();
        long bytes = 0;
        Iterator<Entry<Fragment>> entries = content.fragmentsFrom(0).iterator();
        while (bytes <= enough && entries.hasNext()) {
            Entry<Fragment> entry = entries.next();
            Set<ObjectId> own = new HashSet<>();
            for (Use use : in(content, entry.key(), entry.value())) {
                DataFile file = use.file();
                if (own.add(file.id()) && (use.rows() == file.rows() || shared.add(file.id()))) {
                    bytes += file.bytes();
                }
            }
        }
        return bytes;
    }
}
