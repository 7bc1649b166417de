package dev.sarissa.internal.maintenance.compaction;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.Values;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Finds the data files that are mostly columns which were dropped or overwritten. Only a file's own metadata gives the sizes of
 * its columns, and a plan must not read a million of those. So among files of one kind, the gap between those that it looks at
 * doubles for as long as they prove sound. It is for one thread.
 */
final class DeadColumns {
    /** A smaller file is not worth a request. */
    private static final long FILE_BYTES_MIN = 64 << 10;

    private static final int KINDS_MAX = 1 << 16;

    private final DataFiles files;
    private final Map<Kind, Sampling> kinds = new HashMap<>();

    /**
     * Files in which the same columns are still wanted, and whose rows are of like size.
     *
     * @param wanted the field id at each position that is still read
     */
    private record Kind(Map<Integer, Integer> wanted, int rowBytesMagnitude) {}

    private static final class Sampling {
        long gap;
        long toSkip;
    }

    DeadColumns(DataFiles files) {
        this.files = files;
    }

    /**
     * The bytes that a rewrite would free, if a birth file is mostly dead, and otherwise 0.
     *
     * @param isWanted tells the columns that are in the table, and that no fold is about to copy
     */
    long inBirthFiles(SourceFragment source, IntPredicate isWanted) {
        long dead = 0;
        for (BirthFile birth : source.fragment().files()) {
            if (isWorthALook(birth.file())) {
                Map<Integer, Integer> wanted = wanted(source, birth.file(), isWanted);
                dead += wanted.size() < birth.fieldIds().size() ? mostlyDead(birth.file(), wanted) : 0;
            }
        }
        return dead;
    }

    /** The patched columns whose one layer keeps another such file alive. */
    Set<Integer> keepingPatchFiles(SourceFragment source) {
        Map<DataFile, Map<Integer, Integer>> wanted = new HashMap<>();
        source.patched().forEach((fieldId, layers) -> {
            FileColumn column = layers.size() == 1 ? layers.get(0).column() : null;
            if (column != null && isWorthALook(column.file()) && !source.isBornWith(column.file())) {
                wanted.computeIfAbsent(column.file(), any -> new HashMap<>()).put(column.position(), fieldId);
            }
        });
        Set<Integer> fieldIds = new HashSet<>();
        wanted.forEach((file, columns) -> {
            if (mostlyDead(file, columns) > 0) {
                fieldIds.addAll(columns.values());
            }
        });
        return fieldIds;
    }

    /** An imported file is never deleted, so a copy would free nothing. */
    private static boolean isWorthALook(DataFile file) {
        return file.foreign() == null && file.bytes() >= FILE_BYTES_MIN;
    }

    private static Map<Integer, Integer> wanted(SourceFragment source, DataFile file, IntPredicate isWanted) {
        Map<Integer, Integer> wanted = new HashMap<>();
        for (BirthFile birth : source.fragment().files()) {
            List<Integer> fieldIds = birth.file().id().equals(file.id()) ? birth.fieldIds() : List.of();
            for (int position = 0; position < fieldIds.size(); position++) {
                if (!source.patched().containsKey(fieldIds.get(position)) && isWanted.test(fieldIds.get(position))) {
                    wanted.put(position, fieldIds.get(position));
                }
            }
        }
        source.patched()
                .forEach((fieldId, layers) -> layers.stream()
                        .map(Values::column)
                        .filter(column -> column.file().id().equals(file.id()) && isWanted.test(fieldId))
                        .forEach(column -> wanted.put(column.position(), fieldId)));
        return wanted;
    }

    private long mostlyDead(DataFile file, Map<Integer, Integer> wanted) {
        if (kinds.size() == KINDS_MAX) {
            kinds.clear();
        }
        Kind kind = new Kind(wanted, Long.numberOfLeadingZeros(file.bytes() / Math.max(1, file.rows())));
        Sampling sampling = kinds.computeIfAbsent(kind, any -> new Sampling());
        if (sampling.toSkip-- > 0) {
            return 0;
        }
        long dead = deadBytes(file, wanted.keySet());
        boolean isMost = dead > file.bytes() / 2;
        sampling.toSkip = isMost ? 0 : sampling.gap;
        sampling.gap = isMost ? 0 : 2 * sampling.gap + 1;
        return isMost ? dead : 0;
    }

    private long deadBytes(DataFile file, Set<Integer> wanted) {
        try {
            List<Long> sizes = files.columnBytes(file);
            return IntStream.range(0, sizes.size())
                    .filter(position -> !wanted.contains(position))
                    .mapToLong(sizes::get)
                    .sum();
        } catch (CorruptTableException e) {
            return 0; // No task could read it either, and the other files can still be compacted.
        }
    }
}
