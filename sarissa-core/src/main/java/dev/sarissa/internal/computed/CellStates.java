package dev.sarissa.internal.computed;

import static dev.sarissa.internal.metadata.model.SharedRows.union;
import static dev.sarissa.internal.metadata.model.SharedRows.without;

import dev.sarissa.internal.lineage.Cargo;
import dev.sarissa.internal.lineage.Hop;
import dev.sarissa.internal.metadata.model.CellMarks;
import dev.sarissa.internal.metadata.model.RowError;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.RowSets;
import dev.sarissa.internal.metadata.model.SharedRows;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.roaringbitmap.RoaringBitmap;

/**
 * The states of a computed column's cells in one fragment, while they are read or edited. The sets are those of {@link
 * CellMarks}. It knows nothing of the column's inputs, and so of which cells wait.
 */
public final class CellStates implements Cargo<CellStates> {
    /** Bounds the size of a fragment's marks. */
    static final int MESSAGES_MAX = 1000;

    final RoaringBitmap missing = new RoaringBitmap();
    final RoaringBitmap stale = new RoaringBitmap();
    final RoaringBitmap unexamined = new RoaringBitmap();
    final RoaringBitmap corrected = new RoaringBitmap();
    final RoaringBitmap excluded = new RoaringBitmap();
    private final Map<RowError, RoaringBitmap> failures = new LinkedHashMap<>();

    private List<RoaringBitmap> sets() {
        return List.of(missing, stale, unexamined, corrected, excluded);
    }

    static CellStates load(CellMarks marks, RowSets rowSets) {
        CellStates states = new CellStates();
        Iterator<RowSet> stored = marks.rowSets().iterator();
        states.sets().forEach(rows -> rows.or(rowSets.load(stored.next())));
        marks.failures().forEach(failed -> states.fail(failed.error(), rowSets.load(failed.rows())));
        return states;
    }

    CellMarks toMarks(long revision, Function<RoaringBitmap, RowSet> store) {
        return new CellMarks(
                revision,
                hasWork(),
                store.apply(missing),
                store.apply(stale),
                store.apply(unexamined),
                store.apply(corrected),
                store.apply(excluded),
                failures.entrySet().stream()
                        .map(failed -> new CellMarks.FailedRows(failed.getKey(), store.apply(failed.getValue())))
                        .toList());
    }

    public RoaringBitmap failed() {
        return failures.isEmpty()
                ? new RoaringBitmap()
                : RoaringBitmap.or(failures.values().iterator());
    }

    public Map<RowError, RoaringBitmap> failures() {
        return Collections.unmodifiableMap(failures);
    }

    /** How many cells have a value that is out of date, whether or not they wait or have failed since. */
    public long staleCount() {
        return stale.getLongCardinality();
    }

    public RoaringBitmap excluded() {
        return excluded.clone();
    }

    public RoaringBitmap unexamined() {
        return unexamined.clone();
    }

    /**
     * The cells that are known not to be fresh. A value that was computed for one of them is wanted. The result is {@linkplain SharedRows
     * shared}.
     */
    public RoaringBitmap wanting() {
        return union(without(union(missing, stale), unexamined), failed());
    }

    /** The cells that a backfill is to compute, once their inputs are ready. */
    public RoaringBitmap toCompute() {
        return lessSetAside(RoaringBitmap.or(missing, stale));
    }

    /** Those, and the cells that it has to look at since they may be missing or not. The result is {@linkplain SharedRows shared}. */
    public RoaringBitmap toComputeOrExamine() {
        return lessSetAside(union(union(missing, stale), unexamined));
    }

    private RoaringBitmap lessSetAside(RoaringBitmap rows) {
        return without(without(rows, excluded), failed());
    }

    public boolean hasWork() {
        return !toComputeOrExamine().isEmpty();
    }

    /** The function has given these cells a value from their current inputs. */
    public void computed(RoaringBitmap rows) {
        forget(rows);
    }

    /** A user has written these cells. */
    public void correct(RoaringBitmap rows) {
        forget(rows);
        corrected.or(rows);
    }

    /** Another function than the recorded one has written these cells. */
    public void writtenByAnother(RoaringBitmap rows) {
        forget(rows);
        stale.or(rows);
    }

    /** An input has changed in these rows, so their values, errors and corrections no longer hold. */
    public void inputChanged(RoaringBitmap rows) {
        stale.or(RoaringBitmap.andNot(rows, missing));
        corrected.andNot(rows);
        forgetFailures(rows);
    }

    /** The function has changed, which leaves only corrections fresh. */
    void outdate(int fragmentRows) {
        inputChanged(RoaringBitmap.flip(corrected, 0L, fragmentRows));
        failures.clear();
    }

    /** Takes in which of some unexamined cells are null. */
    public void examined(RoaringBitmap rows, boolean areNull) {
        RoaringBitmap found = RoaringBitmap.and(rows, unexamined);
        unexamined.andNot(found);
        if (areNull) {
            missing.or(found);
            stale.andNot(found);
            corrected.andNot(found);
        }
    }

    public void exclude(RoaringBitmap rows) {
        excluded.or(rows);
    }

    public void fail(RowError error, RoaringBitmap rows) {
        if (!rows.isEmpty()) {
            forgetFailures(rows);
            failures.computeIfAbsent(withinBounds(error), any -> new RoaringBitmap())
                    .or(rows);
        }
    }

    private RowError withinBounds(RowError error) {
        if (failures.size() < MESSAGES_MAX || failures.containsKey(error)) {
            return error;
        }
        return failures.size() < 2 * MESSAGES_MAX ? new RowError(error.type(), "") : RowError.NONE;
    }

    /** Takes these rows out of every set. */
    void forget(RoaringBitmap rows) {
        if (!rows.isEmpty()) {
            sets().forEach(set -> set.andNot(rows));
            forgetFailures(rows);
        }
    }

    private void forgetFailures(RoaringBitmap rows) {
        failures.values().removeIf(failed -> {
            failed.andNot(rows);
            return failed.isEmpty();
        });
    }

    @Override
    public CellStates forward(Hop hop) {
        return moved(hop::forward);
    }

    /** The same states in other rows. */
    CellStates moved(UnaryOperator<RoaringBitmap> move) {
        CellStates moved = new CellStates();
        Iterator<RoaringBitmap> targets = moved.sets().iterator();
        sets().forEach(rows -> targets.next().or(move.apply(rows)));
        failures.forEach((error, rows) -> moved.fail(error, move.apply(rows)));
        return moved;
    }

    /** Adds the states of other rows. */
    void add(CellStates other) {
        Iterator<RoaringBitmap> more = other.sets().iterator();
        sets().forEach(rows -> rows.or(more.next()));
        other.failures.forEach(this::fail);
    }

    /** Whether no row is in any set, so that every cell is as the function computed it. */
    public boolean isEmpty() {
        return missing.isEmpty()
                && stale.isEmpty()
                && unexamined.isEmpty()
                && corrected.isEmpty()
                && excluded.isEmpty()
                && failures.isEmpty();
    }

    boolean sameAs(CellStates other) {
        return sets().equals(other.sets()) && failures.equals(other.failures);
    }
}
