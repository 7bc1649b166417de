package dev.sarissa.internal.maintenance.cleanup;

import static java.util.Objects.requireNonNull;

import dev.sarissa.Compaction;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.maintenance.compaction.TableCompaction;
import dev.sarissa.internal.metadata.ColumnPointer;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.Ranks;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Parallel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the data files of a version that hold values which it does not show: those of deleted rows, overwritten cells and dropped
 * columns. Such a file is <em>dirty</em>. A birth file is judged within its fragment. Any other may serve many fragments, so it is
 * remembered until all its cells have been seen to show, and is dirty if that never happens.
 */
final class DeadBytes {
    private static final int FOOTERS_AT_ONCE = 256;

    private final TableContext table;
    private final RootContent content;
    private final List<Integer> patchedColumns;
    private final Map<ObjectId, Shown> unsettled = new HashMap<>();

    /** Files in which every cell shows of every column that an entry names. Only its footer tells whether one has more columns. */
    private final List<Shown> whole = new ArrayList<>();

    private final RoaringBitmap rewritten = new RoaringBitmap();
    private final Map<Integer, RoaringBitmap> folded = new TreeMap<>();
    private final IdSet all = new IdSet();
    private final IdSet dirty = new IdSet();
    private final Map<String, Long> imported = new TreeMap<>();
    private final Map<String, Long> dirtyImported = new TreeMap<>();
    private long files;
    private long bytes;

    /** What the version shows of one file. */
    private static final class Shown {
        private final DataFile file;

        /** By position: the file's rows, and a column that they show in. */
        private final Map<Integer, RoaringBitmap> rows = new HashMap<>();

        private final Map<Integer, Integer> fieldIds = new HashMap<>();

        /** By field id, the fragments that name the file. */
        private final Map<Integer, RoaringBitmap> users = new HashMap<>();

        Shown(DataFile file) {
            this.file = file;
        }

        boolean isWholeIn(int position) {
            return rows.containsKey(position) && rows.get(position).getCardinality() == file.rows();
        }
    }

    DeadBytes(TableContext table, RootContent content) {
        this.table = table;
        this.content = content;
        patchedColumns = List.copyOf(
                ColumnPointer.versions(content.root().state().columns()).keySet());
        content.fragmentsFrom(0).forEach(entry -> visit(entry.key(), entry.value()));
        checkFooters();
        unsettled.values().forEach(this::condemn);
        unsettled.clear();
    }

    private void visit(long fragmentId, Fragment fragment) {
        Map<ObjectId, Shown> births = new HashMap<>();
        fragment.files().forEach(birth -> births.put(birth.file().id(), new Shown(birth.file())));
        births.keySet().forEach(all::add);
        Set<Integer> patched = new HashSet<>();
        Set<Shown> others = new LinkedHashSet<>();
        for (int fieldId : patchedColumns) {
            List<Values> layers = content.patches(fieldId, fragmentId).stream()
                    .flatMap(patch -> Stream.ofNullable(patch.values()))
                    .collect(Collectors.toList());
            if (!layers.isEmpty()) {
                patched.add(fieldId);
                Stream.ofNullable(fragment.birthColumn(fieldId)).forEach(birth -> layers.add(0, Values.whole(birth)));
                note(fieldId, fragmentId, fragment, layers, births, others);
            }
        }
        if (fragment.deleted().count() > 0) {
            rewritten.add((int) fragmentId);
        }
        for (BirthFile birth : fragment.files()) {
            DataFile.Foreign foreign = birth.file().foreign();
            Stream.ofNullable(foreign).forEach(source -> imported.merge(source.base(), 1L, Long::sum));
            Shown shown = requireNonNull(births.get(birth.file().id()));
            if (fragment.deleted().count() > 0
                    || IntStream.range(0, birth.fieldIds().size())
                            .anyMatch(position -> hides(birth, position, patched, shown))) {
                rewritten.add((int) fragmentId);
                count(birth.file());
                Stream.ofNullable(foreign).forEach(source -> dirtyImported.merge(source.base(), 1L, Long::sum));
            }
        }
        others.stream()
                .filter(shown -> shown.file.foreign() == null
                        && shown.rows.keySet().stream().allMatch(shown::isWholeIn))
                .forEach(shown -> {
                    unsettled.remove(shown.file.id());
                    whole.add(shown);
                });
        if (whole.size() >= FOOTERS_AT_ONCE) {
            checkFooters();
        }
    }

    private void note(
            int fieldId,
            long fragmentId,
            Fragment fragment,
            List<Values> layers,
            Map<ObjectId, Shown> births,
            Set<Shown> others) {
        RoaringBitmap open = fragment.live(table.storage());
        for (int i = layers.size() - 1; i >= 0; i--) {
            Values layer = layers.get(i);
            DataFile file = layer.column().file();
            Shown shown = births.get(file.id());
            if (shown == null) {
                shown = unsettled.computeIfAbsent(file.id(), id -> new Shown(file));
                others.add(shown);
                all.add(file.id());
            }
            RoaringBitmap covered = table.storage().load(layer.rows());
            shown.rows
                    .computeIfAbsent(layer.column().position(), position -> new RoaringBitmap())
                    .or(Ranks.translate(open, covered, table.storage().load(layer.fileRows())));
            shown.fieldIds.put(layer.column().position(), fieldId);
            shown.users.computeIfAbsent(fieldId, id -> new RoaringBitmap()).add((int) fragmentId);
            open.andNot(covered);
        }
    }

    /** Whether a column of a birth file has a value that does not show, in a fragment with no deleted row. A null is no value. */
    private boolean hides(BirthFile birth, int position, Set<Integer> patched, Shown shown) {
        int fieldId = birth.fieldIds().get(position);
        FileColumn values = birth.content().column(position);
        if (fieldId == Column.ROW_ID.id()
                || (content.schema().find(fieldId) != null && !patched.contains(fieldId))
                || shown.isWholeIn(position)
                || !(values.bounds().mayHaveValue() || values.bounds().mayHaveNan())) {
            return false;
        }
        Column column = content.schema().find(shown.fieldIds.getOrDefault(position, BirthFile.UNUSED));
        if (column == null || !values.bounds().mayHaveNull()) {
            return true;
        }
        // A compaction writes nulls for the cells that were never written, and only the file tells those from values.
        RoaringBitmap hidden = RoaringBitmap.flip(
                requireNonNull(shown.rows.get(position)), 0L, birth.file().rows());
        FragmentSlice cells = new FragmentSlice(
                        0, birth.file().rows(), RowSet.EMPTY, List.of(List.of(Values.whole(values))))
                .showing(hidden);
        return !table.reader()
                .matching(cells, List.of(column), Filter.isNull(column))
                .equals(hidden);
    }

    private void checkFooters() {
        List<Integer> columns = Parallel.map(
                table.environment().executor(),
                whole,
                shown -> table.files().columnBytes(shown.file).size());
        IntStream.range(0, whole.size())
                .filter(i -> whole.get(i).rows.size() < columns.get(i))
                .mapToObj(whole::get)
                .forEach(this::condemn);
        whole.clear();
    }

    private void condemn(Shown shown) {
        count(shown.file);
        shown.users.forEach((fieldId, fragmentIds) ->
                folded.computeIfAbsent(fieldId, id -> new RoaringBitmap()).or(fragmentIds));
    }

    private void count(DataFile file) {
        if (dirty.add(file.id())) {
            files++;
            bytes += file.bytes();
        }
    }

    boolean isEmpty() {
        return rewritten.isEmpty() && folded.isEmpty();
    }

    long epoch() {
        return content.header().epoch();
    }

    boolean has(ObjectId file) {
        return all.contains(file);
    }

    boolean isClean(ObjectId file) {
        return has(file) && !isDirty(file);
    }

    boolean isDirty(ObjectId file) {
        return dirty.contains(file);
    }

    long files() {
        return files;
    }

    long bytes() {
        return bytes;
    }

    /** How many birth files the version has in each directory of another dataset. */
    Map<String, Long> imported() {
        return imported;
    }

    long cleanImported(String directory) {
        return imported.getOrDefault(directory, 0L) - dirtyImported.getOrDefault(directory, 0L);
    }

    /** A compaction after which the version names no dirty file. */
    Compaction rewriting() {
        return TableCompaction.of(table, content, rewritten, folded);
    }
}
