package dev.sarissa.internal.write;

import static java.util.Objects.requireNonNull;

import dev.sarissa.ConflictException;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.computed.StateWriter;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.lineage.Cargo;
import dev.sarissa.internal.lineage.CellHistory;
import dev.sarissa.internal.lineage.CellWrite;
import dev.sarissa.internal.lineage.Hop;
import dev.sarissa.internal.lineage.Lineage;
import dev.sarissa.internal.lineage.Placement;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.model.WrittenCells;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.metadata.tree.Entry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Follows an edit's rows to where they are in a draft, and deletes or assigns them there. On the way it holds the
 * conflict rule: no one else has since written, in these rows, a column that the edit reads or writes.
 *
 * <p>A row that was deleted since is left out, unless it may live on in another cluster. To tell, an edit that moves rows leaves a
 * trace on those that it deletes, in the first cluster column. Nothing else can write that column.
 *
 * <p>A fragment is visited once, and checked before it is written, so the edit never meets its own patches.
 */
final class EditFollower implements Lineage.Follower<EditFollower.EditedRows> {
    private final Edit edit;
    private final Draft draft;
    private final ReadVersions read;
    private final String noun;

    /** The columns that can conflict, less those that nobody has written anywhere since. It is usually empty. */
    private final List<Column> changedColumns = new ArrayList<>();

    /** The column with the traces of moves, or null if the table has no cluster columns. */
    private final @Nullable Integer moveFieldId;

    private final boolean movesRows;
    private final boolean mayMeetMoves;
    private final Map<Integer, Long> stamps = new HashMap<>();
    private final StateWriter states;
    private long deletionsArrived;
    private Effect effect = Effect.NONE;

    /** What the edit does to some rows of a fragment that it read: it assigns these cells, or without any deletes. */
    private record RowAction(
            long fragmentId,
            RowSet rows,
            Edit.@Nullable AssignedCells assignment,
            @Nullable WrittenCells cells) {}

    /** Someone else has written a column in the rows that these file rows stand for. */
    private record Contest(RoaringBitmap fileRows, Column column, Patch rival) {}

    /** Rows of an action, where they have got to. */
    record EditedRows(RowAction action, Placement placement, List<Contest> contests) implements Cargo<EditedRows> {
        @Override
        public @Nullable EditedRows forward(Hop hop) {
            Placement moved = placement.forward(hop);
            return moved == null ? null : new EditedRows(action, moved, contests);
        }
    }

    EditFollower(Edit edit, Draft draft) {
        this.edit = edit;
        this.draft = draft;
        read = edit.readVersions();
        states = new StateWriter(draft);
        noun = edit.operation() == Operation.PUBLISH
                ? "column replacement"
                : edit.operation().label();
        moveFieldId =
                draft.header().config().clusterFields().stream().findFirst().orElse(null);
        movesRows = edit.inserted() != null && edit.inserted().rows().hasMovedRows();
        // A column replacement gives way to a move, as to any update.
        mayMeetMoves = moveFieldId != null
                && edit.operation() != Operation.PUBLISH
                && draft.columnVersion(moveFieldId) > read.columnVersion(moveFieldId);
        Set<Column> used = new LinkedHashSet<>(edit.inputs());
        edit.assigned().forEach(values -> used.addAll(values.columns()));
        if (edit.inserted() != null) {
            draft.schema().columns().stream().filter(this::isNew).forEach(used::add);
        }
        used.removeIf(column -> column.id() <= Column.ROW_ID.id());
        for (Column column : used) {
            if (draft.schema().find(column.id()) == null) {
                throw new ConflictException(
                        "The %s uses the column '%s', which was dropped after version %d. Run it again without the column."
                                .formatted(noun, column.name(), read.version()));
            }
            if (draft.columnVersion(column.id()) > read.columnVersion(column.id())) {
                changedColumns.add(column);
            }
        }
    }

    /** An inserted row may stand for a deleted one, and would lose the value that that has in a column added since. */
    private boolean isNew(Column column) {
        Edit.Insertion inserted = edit.inserted();
        return inserted != null && column.id() >= inserted.nextFieldId();
    }

    Effect run() {
        List<RowAction> actions = new ArrayList<>();
        for (Edit.AssignedCells values : edit.assigned()) {
            values.cells()
                    .forEach(cells -> actions.add(new RowAction(cells.fragmentId(), cells.rows(), values, cells)));
        }
        edit.deleted().forEach(rows -> actions.add(new RowAction(rows.key(), rows.value(), null, null)));
        actions.sort(Comparator.comparingLong(RowAction::fragmentId));
        Lineage.follow(draft, actions.stream().map(this::start), this);
        long deletions =
                edit.deleted().stream().mapToLong(rows -> rows.value().count()).sum();
        if (edit.inserted() != null && deletionsArrived < deletions) {
            throw new ConflictException(
                    "The %s replaces rows that were deleted after version %d. Nothing was changed; run it again on the latest version."
                            .formatted(noun, read.version()));
        }
        return effect;
    }

    private Entry<EditedRows> start(RowAction action) {
        WrittenCells cells = action.cells();
        Placement placement = Placement.of(
                action.fragmentId(), draft.storage().load(action.rows()), cells == null ? 0 : cells.firstFileRow());
        return new Entry<>(action.fragmentId(), new EditedRows(action, placement, List.of()));
    }

    @Override
    public List<EditedRows> pass(long fragmentId, List<EditedRows> cargo) {
        checkNotMoved(fragmentId, cargo);
        return checkCells(fragmentId, cargo);
    }

    private void checkNotMoved(long fragmentId, List<EditedRows> cargo) {
        if (moveFieldId == null || !mayMeetMoves) {
            return;
        }
        CellHistory moves = new CellHistory(draft, moveFieldId, fragmentId);
        for (EditedRows rows : cargo) {
            if (!moves.changesSince(read.seen(moveFieldId), rows.placement().rows())
                    .isEmpty()) {
                throw new ConflictException(
                        "The %s read version %d, and some of its rows in fragment %d may since have moved to another cluster. Nothing was changed; run it again on the latest version."
                                .formatted(noun, read.version(), fragmentId));
            }
        }
    }

    private List<EditedRows> checkCells(long fragmentId, List<EditedRows> cargo) {
        for (Column column : changedColumns) {
            CellHistory history = new CellHistory(draft, column.id(), fragmentId);
            cargo.replaceAll(
                    rows -> isNew(column) && rows.action().cells() != null ? rows : check(rows, column, history));
        }
        return cargo;
    }

    /**
     * Computed values give way to an update. Any other write is a conflict, but not yet: further on, its rows may have
     * been deleted or have given way, and then the edit does nothing there.
     */
    private EditedRows check(EditedRows rows, Column column, CellHistory history) {
        Edit.AssignedCells assignment = rows.action().assignment();
        boolean isComputed = assignment != null && assignment.cause() != Patch.Cause.UPDATE;
        Placement placement = rows.placement();
        List<Contest> contests = new ArrayList<>(rows.contests());
        for (CellWrite change : history.changesSince(read.seen(column.id()), placement.rows())) {
            if (isComputed && change.patch().cause().isCorrection()) {
                placement = placement.without(change.rows());
            } else {
                contests.add(new Contest(placement.fileRowsOf(change.rows()), column, change.patch()));
            }
        }
        return new EditedRows(rows.action(), placement, contests);
    }

    private void checkUncontested(EditedRows rows) {
        for (Contest contest : rows.contests()) {
            if (RoaringBitmap.intersects(contest.fileRows(), rows.placement().fileRows())) {
                throw new ConflictException(
                        "The %s read version %d, and %s has since written '%s' in the same rows of fragment %d. Nothing was changed; run it again on the latest version."
                                .formatted(
                                        noun,
                                        read.version(),
                                        Patches.author(draft, contest.rival()),
                                        contest.column().name(),
                                        rows.placement().fragmentId()));
            }
        }
    }

    @Override
    public void arrive(long fragmentId, Fragment fragment, List<EditedRows> cargo) {
        checkNotMoved(fragmentId, cargo);
        RoaringBitmap deleted = draft.storage().load(fragment.deleted());
        cargo.replaceAll(rows -> new EditedRows(rows.action(), rows.placement().without(deleted), rows.contests()));
        List<EditedRows> live = checkCells(fragmentId, cargo);
        live.removeIf(rows -> rows.placement().isEmpty());
        live.forEach(this::checkUncontested);
        assign(fragmentId, fragment, live);
        delete(fragmentId, fragment, live);
    }

    private void assign(long fragmentId, Fragment fragment, List<EditedRows> live) {
        Map<Integer, List<Patch>> patches = new TreeMap<>();
        Map<Integer, RoaringBitmap> written = new HashMap<>();
        RoaringBitmap assigned = new RoaringBitmap();
        for (EditedRows rows : live) {
            Edit.AssignedCells assignment = rows.action().assignment();
            if (assignment == null) {
                continue;
            }
            WrittenFile file = requireNonNull(rows.action().cells()).file();
            Values first = rows.placement()
                    .toValues(
                            file.column(0),
                            set -> draft.store(set, rows.action().rows()));
            for (int position = 0; position < assignment.columns().size(); position++) {
                int fieldId = assignment.columns().get(position).id();
                written.computeIfAbsent(fieldId, id -> new RoaringBitmap())
                        .or(rows.placement().rows());
                long stamp = stamps.computeIfAbsent(fieldId, draft::newStamp);
                Values values = new Values(file.column(position), first.fileRows(), first.rows());
                patches.computeIfAbsent(fieldId, id -> new ArrayList<>(1))
                        .add(
                                assignment.cause() == Patch.Cause.UPDATE
                                        ? Patch.update(stamp, values)
                                        : Patch.publish(stamp, Patch.NO_JOB, values));
            }
            assigned.or(rows.placement().rows());
        }
        effect = effect.plus(new Effect(0, 0, 0, states.inputsWritten(fragmentId, fragment, written, written)));
        patches.forEach((fieldId, added) -> states.edit(
                fieldId,
                fragmentId,
                fragment,
                () -> Patches.add(draft, fieldId, fragmentId, fragment, added),
                cells -> cells.correct(requireNonNull(written.get(fieldId)))));
        count(assigned);
    }

    private void delete(long fragmentId, Fragment fragment, List<EditedRows> live) {
        RoaringBitmap deleted = new RoaringBitmap();
        RowSet stored = RowSet.EMPTY;
        for (EditedRows rows : live) {
            if (rows.action().cells() == null) {
                deleted.or(rows.placement().rows());
                deletionsArrived += rows.placement().rows().getLongCardinality();
                stored = rows.action().rows();
            }
        }
        count(deleted);
        if (!deleted.isEmpty()) {
            if (movesRows && moveFieldId != null) {
                traceMove(moveFieldId, fragmentId, draft.store(deleted.clone(), stored));
            }
            deleted.or(draft.storage().load(fragment.deleted()));
            draft.setFragment(fragmentId, fragment.withDeleted(draft.store(deleted, stored)));
        }
    }

    /** {@link Patches#add} would remove the traces of earlier moves, since all their rows are deleted. */
    private void traceMove(int fieldId, long fragmentId, RowSet rows) {
        List<Patch> patches = new ArrayList<>(draft.patches(fieldId, fragmentId));
        patches.add(Patch.move(stamps.computeIfAbsent(fieldId, draft::newStamp), rows));
        draft.setPatches(fieldId, fragmentId, patches);
    }

    private void count(RoaringBitmap rowsOfOneFragment) {
        effect = effect.plus(new Effect(rowsOfOneFragment.getLongCardinality(), rowsOfOneFragment.isEmpty() ? 0 : 1));
    }
}
