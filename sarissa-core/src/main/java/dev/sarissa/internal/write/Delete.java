package dev.sarissa.internal.write;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.scan.TableScan;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Deletes rows. It names rows and never copies a fragment, so it cannot undo what others wrote meanwhile.
 *
 * @param inputs the columns that chose the rows
 * @param rows by the id that their fragment had in the basis
 */
public record Delete(
        ReadVersions readVersions, long startMillis, List<Column> inputs, List<Entry<RowSet>> rows, String detail)
        implements Change {
    /** Finds the rows of a scan. */
    public static Delete of(TableScan rowsToDelete) {
        TableScan scan = rowsToDelete.select(List.of());
        TableStorage storage = scan.table().storage();
        ReadVersions readVersions = ReadVersions.of(scan.source().content().root());
        long startMillis = readVersions.startMillis(storage.environment());
        Supplier<ObjectId> ids = storage.ids(ObjectId.NO_OWNER, startMillis);
        List<Entry<RowSet>> rows = new ArrayList<>();
        scan.forEachMatch(match -> rows.add(new Entry<>(match.slice().fragmentId(), storage.store(match.rows(), ids))));
        return new Delete(readVersions, startMillis, scan.columns(), rows, scan.predicate());
    }

    @Override
    public Operation operation() {
        return Operation.DELETE;
    }

    @Override
    public Effect applyTo(Draft draft) {
        readVersions.check(draft.header(), operation(), startMillis);
        RowFollower follower = new RowFollower(draft, operation(), readVersions, inputs);
        SortedMap<Long, RoaringBitmap> moved = new TreeMap<>();
        Effect effect = Effect.NONE;
        for (Entry<RowSet> entry : rows) {
            RoaringBitmap offsets = draft.storage().load(entry.value());
            for (Placement now : follower.follow(new Placement(entry.key(), offsets, offsets))) {
                if (now.fragmentId() == entry.key()) {
                    effect = effect.plus(delete(draft, now.fragmentId(), now.rows(), entry.value()));
                } else {
                    moved.computeIfAbsent(now.fragmentId(), id -> new RoaringBitmap())
                            .or(now.rows());
                }
            }
        }
        for (Map.Entry<Long, RoaringBitmap> entry : moved.entrySet()) {
            effect = effect.plus(delete(draft, entry.getKey(), entry.getValue(), null));
        }
        return effect;
    }

    /** A fragment's first deletion uses the row set that is already stored. */
    private static Effect delete(Draft draft, long fragmentId, RoaringBitmap live, @Nullable RowSet stored) {
        Fragment fragment = requireNonNull(draft.fragment(fragmentId));
        RowSet deleted = stored != null && fragment.deleted().count() == 0
                ? stored
                : draft.store(RoaringBitmap.or(draft.storage().load(fragment.deleted()), live));
        draft.setFragment(fragmentId, fragment.withDeleted(deleted));
        return new Effect(live.getCardinality(), 1);
    }
}
