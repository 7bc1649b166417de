package dev.sarissa.internal.history;

import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.ChangeKey;
import dev.sarissa.internal.commit.Expiry;
import dev.sarissa.internal.commit.Outcome;
import dev.sarissa.internal.computed.CellReads;
import dev.sarissa.internal.computed.ColumnGraph;
import dev.sarissa.internal.computed.RestoredStates;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.lineage.CellHistory;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.types.Names;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Takes some columns back to an earlier version. It plans on the latest version, and its commit checks that nothing which the
 * plan rests on has changed. If something has, it plans again, and reads no value twice.
 */
public final class ColumnRestore {
    private static final int ATTEMPTS_MAX = 20;

    private final TableContext table;
    private final RootContent earlier;
    private final List<String> names;

    /** The cells that were written since, and have their earlier values all the same. */
    private final Map<Cells, RowSet> unchanged = new HashMap<>();

    /**
     * Some cells of a column of a fragment, as long as nobody writes it.
     *
     * @param rows those that were compared. A fold keeps the stamp, and can make more rows seem written
     */
    private record Cells(int fieldId, long fragmentId, long epoch, long stamp, RoaringBitmap rows) {}

    public ColumnRestore(TableContext table, RootContent earlier, List<String> names) {
        if (names.isEmpty()) {
            throw new InvalidInputException("Name at least one column to restore.");
        }
        Names.checkDistinct(names);
        this.table = table;
        this.earlier = earlier;
        this.names = names;
    }

    public Outcome run(Supplier<ChangeKey> key) {
        for (int attempt = 1; ; attempt++) {
            RootContent latest = table.latest();
            table.committer().checkWritable(latest.root());
            try {
                return table.committer().commit(new Planner(latest).plan(), key.get());
            } catch (ConflictException e) {
                if (attempt == ATTEMPTS_MAX) {
                    throw e;
                }
            } catch (CorruptTableException e) {
                if (attempt == ATTEMPTS_MAX
                        || !Expiry.since(earlier.root().retention()).explains(e, table.log())) {
                    throw e;
                }
                table.version(earlier.root().version());
            }
        }
    }

    private final class Planner {
        private final RootContent latest;
        private final Map<Integer, RestoredColumn> columns = new LinkedHashMap<>();
        private final Pairing pairing;
        private final Set<Integer> returning;

        /** The restored columns and their sources, as far as the table has them. */
        private final List<Integer> fieldIds;

        Planner(RootContent latest) {
            this.latest = latest;
            names.stream()
                    .map(name -> RestoredColumn.named(name, earlier, latest))
                    .forEach(column -> columns.put(column.id(), column));
            pairing = Pairing.of(table, earlier, latest);
            returning = columns.values().stream()
                    .filter(RestoredColumn::isDropped)
                    .map(RestoredColumn::id)
                    .collect(Collectors.toSet());
            fieldIds = Stream.concat(
                            columns.keySet().stream(), columns.values().stream().flatMap(RestoredColumn::sources))
                    .filter(id -> latest.schema().find(id) != null)
                    .distinct()
                    .toList();
        }

        Change plan() {
            List<RestoreChange.FragmentPlan> plans = fragments().map(this::plan).toList();
            return new RestoreChange(earlier.root().version(), latest, List.copyOf(columns.values()), fieldIds, plans);
        }

        /** Under one definition, a write to an input shows in the column's own marks. */
        private Stream<Entry<Fragment>> fragments() {
            if (!returning.isEmpty() || fieldIds.stream().anyMatch(this::wasDropped)) {
                return latest.fragmentsFrom(0);
            }
            boolean redefines = columns.values().stream()
                    .map(RestoredColumn::states)
                    .anyMatch(states -> states != null && states.changesDefinition());
            TouchedFragments touched =
                    redefines || earlier.header().epoch() != latest.header().epoch()
                            ? TouchedFragments.between(
                                    table.storage(),
                                    earlier.root().state(),
                                    latest.root().state(),
                                    fieldIds)
                            : pairing.touched(columns.keySet());
            return TouchedFragments.in(latest, touched.grown());
        }

        private RestoreChange.FragmentPlan plan(Entry<Fragment> entry) {
            Descent descent = pairing.descent(entry.key(), entry.value(), fieldIds);
            return new RestoreChange.FragmentPlan(
                    entry.key(),
                    columns.values().stream()
                            .map(column -> plan(column, entry, descent))
                            .toList());
        }

        private RestoreChange.CellsPlan plan(RestoredColumn column, Entry<Fragment> entry, Descent descent) {
            RoaringBitmap written = column.isDropped() ? descent.inherited() : descent.written(column.id());
            boolean isRead = !column.isDropped()
                    && new ColumnGraph(latest)
                            .readers(column.id())
                            .anyMatch(reader -> !columns.containsKey(reader.id()));
            RestoredStates states = column.states();
            return new RestoreChange.CellsPlan(
                    descent.earlierValues(earlier, column.id(), written),
                    RowSet.of(written),
                    RowSet.of(isRead ? changed(column.id(), entry, descent) : written),
                    states == null
                            ? null
                            : states.of(
                                    entry.key(),
                                    entry.value(),
                                    descent.kin(),
                                    RoaringBitmap.or(staying(states.inputs())
                                            .map(input -> changed(input, entry, descent))
                                            .iterator()),
                                    RoaringBitmap.or(staying(states.filterColumns())
                                            .map(descent::written)
                                            .iterator()),
                                    returning));
        }

        /** Whether the earlier version had lost a source that a restore of the table has brought back. It may have had any values. */
        private boolean wasDropped(int fieldId) {
            return earlier.schema().find(fieldId) == null && latest.schema().find(fieldId) != null;
        }

        private Stream<Integer> staying(List<Integer> sources) {
            return sources.stream().filter(id -> !columns.containsKey(id));
        }

        /** The rows in which a column has another value than it had. Only those make a cell stale, which is worth reading them for. */
        private RoaringBitmap changed(int fieldId, Entry<Fragment> entry, Descent descent) {
            RoaringBitmap written = descent.written(fieldId);
            if (written.isEmpty() || wasDropped(fieldId)) {
                return written;
            }
            RowSet same = unchanged.computeIfAbsent(
                    new Cells(
                            fieldId,
                            entry.key(),
                            latest.header().epoch(),
                            new CellHistory(latest, fieldId, entry.key()).newestStamp(),
                            written.clone()),
                    cells -> RowSet.of(new CellReads(latest, table.reader())
                            .unchanged(
                                    fieldId,
                                    entry.key(),
                                    entry.value(),
                                    descent.earlierValues(earlier, fieldId, written),
                                    written)));
            return RoaringBitmap.andNot(written, table.storage().load(same));
        }
    }
}
