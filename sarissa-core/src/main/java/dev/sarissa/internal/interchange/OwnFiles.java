package dev.sarissa.internal.interchange;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sarissa.internal.file.lance.Footer;
import dev.sarissa.internal.file.lance.PhysicalColumns;
import dev.sarissa.internal.file.lance.decode.FileField;
import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.spi.ObjectStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the physical columns, by which a Lance manifest refers to fields, in the files that a table wrote. */
final class OwnFiles {
    private static final int FOOTERS_CACHED_MAX = 1024;

    private final ObjectStore store;

    /** By field id, how many physical columns each column of the schema takes, and which of them are its leaves. */
    private final Map<Integer, Integer> counts = new HashMap<>();

    private final Map<Integer, List<Integer>> leaves = new HashMap<>();

    private final Cache<DataFile, List<Integer>> starts = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(FOOTERS_CACHED_MAX)
            .build();

    OwnFiles(ObjectStore store, List<Column> columns) {
        this.store = store;
        for (Column column : columns) {
            if (!PhysicalColumns.variesByFile(column.field())) {
                counts.put(column.id(), PhysicalColumns.count(column.field()));
            }
            leaves.put(column.id(), PhysicalColumns.leaves(column.field()));
        }
    }

    /** The physical column of each leaf of a fragment's column. */
    List<Integer> leaves(Fragment fragment, int fieldId, FileColumn values) {
        int start = start(fragment, values);
        return requireNonNull(leaves.get(fieldId)).stream()
                .map(leaf -> start + leaf)
                .toList();
    }

    /** The schema tells where a column starts if it has all those before it. Otherwise only the file does. */
    private int start(Fragment fragment, FileColumn values) {
        if (values.position() == 0) {
            return 0;
        }
        for (BirthFile birth : fragment.files()) {
            if (birth.file().id().equals(values.file().id())) {
                List<Integer> before = birth.fieldIds().subList(0, values.position());
                if (counts.keySet().containsAll(before)) {
                    return before.stream().mapToInt(counts::get).sum();
                }
            }
        }
        return starts.get(
                        values.file(),
                        file -> Footer.metadata(store, file).fields().stream()
                                .map(FileField::column)
                                .toList())
                .get(values.position());
    }
}
