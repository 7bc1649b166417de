package dev.sarissa.internal.maintenance.compaction;

import static java.util.Objects.requireNonNull;

import dev.sarissa.Compaction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.tree.Entry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Streams the fragment tree and packs small fragments of like size into tasks, in bounded memory. Fragments that lack the same
 * columns are packed first, and what is left over of one cluster value is then packed together.
 */
final class CompactionPlanner {
    /** Beyond this {@link SourceFragment#weight} in open bins, the oldest bin is closed. */
    private static final int HELD_WEIGHT_MAX = 1 << 18;

    /** A table of up to this size costs so little to rewrite that fragments of any sizes are merged. */
    private static final long SMALL_TABLE_BYTES = 32 << 20;

    private final PlanContext context;
    private final RootContent content;
    private final CompactionOptions options;
    private final Budget budget;
    private final List<Column> foldable;
    private final Iterator<Entry<Fragment>> fragments;
    private final boolean isSmallTable;
    private final DeadColumns deadColumns;

    /** The open bins of each group. No two of a group are of like size, so they are few. */
    private final Map<Object, List<Bin>> alike = new LinkedHashMap<>();

    private final Map<Object, List<Bin>> leftovers = new LinkedHashMap<>();
    private final Deque<Compaction.Task> ready = new ArrayDeque<>();
    private long heldWeight;

    private record Likeness(String cluster, BitSet whollyWritten) {}

    CompactionPlanner(TableContext table, RootContent content, CompactionOptions options) {
        this.content = content;
        this.options = options;
        context = new PlanContext(table.address(), ReadVersions.of(content.root()), content.schema());
        budget = new Budget(options);
        Stream<Column> columns = options.foldColumns().isEmpty()
                ? context.schema().columns().stream()
                : options.foldColumns().stream().distinct().map(context.schema()::require);
        foldable =
                columns.filter(column -> content.pointer(column.id()) != null).toList();
        fragments = content.fragmentsFrom(0).iterator();
        deadColumns = new DeadColumns(table.files());
        isSmallTable = foldable.stream()
                        .mapToLong(column -> requireNonNull(content.pointer(column.id()))
                                .manifest()
                                .summary()
                                .totals()
                                .bytes())
                        .reduce(content.root().state().fragments().totals().bytes(), Long::sum)
                <= SMALL_TABLE_BYTES;
    }

    /** The next task, or null at the end. */
    Compaction.@Nullable Task next() {
        while (ready.isEmpty()) {
            if (heldWeight <= HELD_WEIGHT_MAX && !budget.isSpent() && fragments.hasNext()) {
                consider(fragments.next());
            } else if (!alike.isEmpty()) {
                removeOldest(alike).forEach(bin -> pack(leftovers, bin.cluster(), bin));
            } else if (!leftovers.isEmpty()) {
                removeOldest(leftovers).forEach(this::close);
            } else {
                return null;
            }
        }
        return ready.remove();
    }

    /**
     * The tasks for given fragments and columns, whatever they gain. A fold would hide what the birth file has of a column behind
     * a copy, so a fragment whose birth file has any is rewritten instead.
     */
    Stream<Compaction.Task> given(RoaringBitmap rewritten, Map<Integer, RoaringBitmap> folded) {
        RoaringBitmap all =
                RoaringBitmap.or(rewritten, RoaringBitmap.or(folded.values().iterator()));
        return all.stream().mapToObj(id -> {
            SourceFragment source =
                    source(Integer.toUnsignedLong(id), requireNonNull(content.fragment(Integer.toUnsignedLong(id))));
            List<Integer> fieldIds = folded.entrySet().stream()
                    .filter(column -> column.getValue().contains(id))
                    .map(Map.Entry::getKey)
                    .toList();
            return rewritten.contains(id) || fieldIds.stream().anyMatch(source::isBornWithValues)
                    ? new RewriteTask(context, List.of(source), new Bin(source).outputRows(options))
                    : new FoldTask(context, source, fieldIds);
        });
    }

    private void consider(Entry<Fragment> entry) {
        SourceFragment source = source(entry.key(), entry.value());
        if (!options.foldColumns().isEmpty()) {
            fold(source);
            return;
        }
        Fragment fragment = source.fragment();
        int deleted = fragment.deleted().count();
        long deadBytes = deadColumns.inBirthFiles(
                source,
                id -> id == Column.ROW_ID.id()
                        || (context.schema().find(id) != null
                                && source.layers(id).size() == 1));
        // A fold would leave its column dead in the birth file, so that counts above. But a rewrite copies it.
        boolean folds = source.patched().values().stream().anyMatch(layers -> layers.size() > 1);
        Bin bin = new Bin(new SourceFragment(source.id(), fragment, source.patched(), folds ? 0 : deadBytes));
        if (deadBytes > 0 || (deleted > 0 && deleted >= options.minDeletedShare() * fragment.rows())) {
            bin.worthwhile = budget.take(bin);
            if (!bin.worthwhile) {
                return;
            }
        }
        pack(alike, likeness(source), bin);
    }

    private SourceFragment source(long id, Fragment fragment) {
        Map<Integer, List<Values>> patched = foldable.isEmpty() ? Map.of() : new HashMap<>();
        for (Column column : foldable) {
            patched.put(column.id(), content.layers(column.id(), id, fragment));
        }
        return new SourceFragment(id, fragment, patched, 0);
    }

    private Likeness likeness(SourceFragment source) {
        BitSet written = new BitSet();
        for (BirthFile file : source.fragment().files()) {
            for (int fieldId : file.fieldIds()) {
                if (context.schema().find(fieldId) != null) {
                    written.set(fieldId);
                }
            }
        }
        for (Column column : foldable) {
            if (source.isWhollyWritten(column.id())) {
                written.set(column.id());
            }
        }
        return new Likeness(source.fragment().cluster(), written);
    }

    /** Joins a small bin with the open ones of its group for as long as both sides gain. A bin that is not small is complete as it is. */
    private void pack(Map<Object, List<Bin>> open, Object group, Bin arrived) {
        if (!arrived.isSmall(options)) {
            close(arrived);
            return;
        }
        List<Bin> bins = open.computeIfAbsent(group, any -> new ArrayList<>(1));
        Bin bin = arrived;
        for (Bin other = takePartner(bins, bin); other != null; other = takePartner(bins, bin)) {
            boolean fit = other.canTake(bin, options);
            if (fit && budget.take(other, bin)) {
                other.take(bin);
                bin = other;
            } else if (fit
                    ? other.worthwhile || (!bin.worthwhile && other.bytes <= bin.bytes)
                    : !bin.isSmall(options)) {
                // If the limits do not allow both, the one that is paid for, or else the cheaper, stays open.
                close(bin);
                bin = other;
            } else {
                close(other);
                open.remove(group);
                open.put(group, bins);
            }
        }
        bins.add(bin);
        heldWeight += bin.weight;
    }

    private @Nullable Bin takePartner(List<Bin> bins, Bin bin) {
        for (int i = 0; i < bins.size(); i++) {
            if (isSmallTable || (bin.gainsFrom(bins.get(i)) && bins.get(i).gainsFrom(bin))) {
                heldWeight -= bins.get(i).weight;
                return bins.remove(i);
            }
        }
        return null;
    }

    private List<Bin> removeOldest(Map<Object, List<Bin>> open) {
        Iterator<List<Bin>> groups = open.values().iterator();
        List<Bin> oldest = groups.next();
        groups.remove();
        oldest.forEach(bin -> heldWeight -= bin.weight);
        return oldest;
    }

    private void close(Bin bin) {
        if (bin.worthwhile) {
            bin.sources.sort(Comparator.comparingLong(SourceFragment::id));
            ready.add(new RewriteTask(context, bin.sources, bin.outputRows(options)));
        } else {
            fold(bin.sources.get(0));
        }
    }

    private void fold(SourceFragment source) {
        // With chosen columns, the source does not show which others a file still serves.
        Set<Integer> keeping = options.foldColumns().isEmpty() ? deadColumns.keepingPatchFiles(source) : Set.of();
        List<Integer> fieldIds = foldable.stream()
                .map(Column::id)
                .filter(id -> source.layers(id).size() > 1 || keeping.contains(id))
                .toList();
        if (!fieldIds.isEmpty()) {
            FoldTask task = new FoldTask(context, source, fieldIds);
            if (budget.take(1, task.sourceRows(), task.sourceBytes())) {
                ready.add(task);
            }
        }
    }
}
