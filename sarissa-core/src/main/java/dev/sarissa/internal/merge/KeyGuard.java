package dev.sarissa.internal.merge;

import static java.util.Objects.requireNonNull;

import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.ChangeKey;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.commit.Outcome;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.filter.KeyEncoder;
import dev.sarissa.internal.history.Descent;
import dev.sarissa.internal.history.Pairing;
import dev.sarissa.internal.history.TouchedFragments;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.scan.RowSource;
import dev.sarissa.internal.write.Edit;
import dev.sarissa.internal.write.WrittenFragment;
import dev.sarissa.types.Batches;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Commits an edit that found its rows by their keys. It makes sure that the keys which it inserts are still absent, and that no row
 * which it changes has been deleted in favour of another with the same key, as happens when a row moves to another cluster.
 *
 * <p>Reading keys takes too long for the commit loop. So the guard first looks at the keys that have come since the edit read the
 * table, and the commit only checks that no more have. For that, each such commit raises the versions of its key columns, as an
 * update of a key does. A plain append that slips in between does no harm: it reads nothing, so it could as well have come after.
 * Likewise the commit only checks that no more of the edit's rows are gone than the guard has looked at.
 */
public final class KeyGuard {
    private static final int CHECKS_MAX = 1000;
    private static final String NO_KEY =
            "a row has come since that may match. It cannot tell, because its condition equates no plain column with the source";

    private final TableContext table;
    private final RootContent read;
    private final List<Column> keys;

    /** The keys and the join's other columns. A row counts as new when one of them is written. */
    private final List<Column> watched;

    private final List<Integer> fieldIds;
    private final Edit edit;
    private final List<WrittenFragment> inserted;

    /** All inserted keys, once they are known to fit one index. */
    private @Nullable KeyIndex allKeys;

    /**
     * With no columns it checks nothing. Nor does it with row ids, which no new row can have.
     *
     * @param others the join's further columns, whose values it takes to match. With no keys, all rows then have the same key
     */
    public KeyGuard(
            TableContext table,
            RootContent read,
            List<Column> keys,
            List<Column> others,
            Edit edit,
            List<WrittenFragment> inserted) {
        this.table = table;
        this.read = read;
        this.keys = keys;
        watched = keys.contains(Column.ROW_ID)
                ? List.of()
                : Stream.concat(keys.stream(), others.stream()).toList();
        this.edit = edit;
        this.inserted = inserted;
        fieldIds = watched.stream().map(Column::id).toList();
    }

    /** The change must apply the edit, and have its effect. */
    public Outcome commit(Change change, Supplier<ChangeKey> key) {
        if (watched.isEmpty()) {
            return table.committer().commit(change, key.get());
        }
        SortedMap<Long, RoaringBitmap> edited = edit.rows(table.storage());
        long rows = count(edited)
                + inserted.stream().mapToLong(WrittenFragment::rows).sum();
        long gone = 0;
        RootContent checked = read;
        RootContent latest = inserted.isEmpty() ? read : table.latest();
        for (int checks = 1; ; checks++) {
            Optional<Outcome> earlier = key.get().outcomeIn(latest.root().state(), change.operation());
            if (earlier.isPresent()) {
                return earlier.get();
            }
            checkAbsent(checked, latest);
            checked = latest;
            try {
                return table.committer().commit(guarded(change, checked, rows - gone), key.get());
            } catch (ConflictException e) {
                latest = table.latest();
                long goneBefore = gone;
                gone = checkNotReplaced(edited, latest);
                if (checks == CHECKS_MAX || (gone == goneBefore && isCurrent(checked, latest::columnVersion))) {
                    throw e;
                }
            }
        }
    }

    private static long count(Map<Long, RoaringBitmap> rows) {
        return rows.values().stream()
                .mapToLong(RoaringBitmap::getLongCardinality)
                .sum();
    }

    private boolean isCurrent(RootContent checked, IntToLongFunction columnVersion) {
        return inserted.isEmpty()
                || fieldIds.stream().allMatch(id -> columnVersion.applyAsLong(id) == checked.columnVersion(id));
    }

    /** {@code rows} is how many the edit changes or adds, unless more have been deleted than were checked. */
    private Change guarded(Change change, RootContent checked, long rows) {
        return Change.of(change.operation(), change.detail(), draft -> {
            checkKeyColumns(draft);
            if (!isCurrent(checked, draft::columnVersion)) {
                throw new ConflictException(
                        "Other merges keep adding keys faster than this one can check them. Nothing was changed; run it again.");
            }
            Effect effect = change.applyTo(draft);
            if (effect.rows() < rows) {
                throw new ConflictException(
                        "Others keep deleting the merge's rows faster than it can check them. Nothing was changed; run it again.");
            }
            if (!inserted.isEmpty()) {
                fieldIds.forEach(draft::newStamp);
            }
            return effect;
        });
    }

    private void checkKeyColumns(Content content) {
        for (Column column : watched) {
            if (content.schema().find(column.id()) == null) {
                throw new ConflictException(
                        "The merge joins on the column '%s', which was dropped after version %d. Nothing was changed."
                                .formatted(column.name(), read.root().version()));
            }
        }
    }

    /** Refuses the edit if a key that it inserts has come between two versions. */
    private void checkAbsent(RootContent checked, RootContent latest) {
        if (inserted.isEmpty()) {
            return;
        }
        comparing(checked, latest, pairing -> {
            RoaringBitmap touched = pairing.touched(fieldIds).grown();
            Consumer<KeyIndex> check = index -> checkAgainst(
                    index, newKeys(pairing, latest, touched), "a row with a key that it inserts has come since");
            if (allKeys != null) {
                check.accept(allKeys);
            } else if (!touched.isEmpty()) {
                allKeys = forEachIndex(insertedRows(), check);
            }
        });
    }

    /** Refuses the edit if one of its rows is gone and another has that key now. Otherwise it returns how many are gone. */
    private long checkNotReplaced(SortedMap<Long, RoaringBitmap> edited, RootContent latest) {
        SortedMap<Long, RoaringBitmap> gone = new TreeMap<>();
        comparing(read, latest, pairing -> {
            TouchedFragments touched = pairing.touched(fieldIds);
            TouchedFragments.in(read, touched.shrunk())
                    .filter(entry -> edited.containsKey(entry.key()))
                    .forEach(entry -> gone.put(
                            entry.key(),
                            RoaringBitmap.and(
                                    requireNonNull(edited.get(entry.key())),
                                    pairing.lost(entry.key(), entry.value()))));
            gone.values().removeIf(RoaringBitmap::isEmpty);
            if (!gone.isEmpty()) {
                forEachIndex(
                        gone.entrySet().stream()
                                .map(rows -> new RowSource.Committed(read)
                                        .slice(rows.getKey(), requireNonNull(read.fragment(rows.getKey())), keys)
                                        .showing(rows.getValue()))
                                .iterator(),
                        index -> checkAgainst(
                                index,
                                newKeys(pairing, latest, touched.grown()),
                                "a row that it changes has been replaced since by another with the same key"));
            }
        });
        return count(gone);
    }

    private void comparing(RootContent earlier, RootContent latest, Consumer<Pairing> check) {
        ReadVersions.of(read.root()).check(latest.header(), Operation.MERGE, Long.MAX_VALUE);
        checkKeyColumns(latest);
        try {
            check.accept(Pairing.of(table, earlier, latest));
        } catch (CorruptTableException e) {
            ReadVersions.of(read.root())
                    .check(
                            table.latest().header(),
                            Operation.MERGE,
                            WrittenFragment.change(Operation.APPEND, inserted, 0)
                                    .startMillis());
            throw e;
        }
    }

    private Iterator<FragmentSlice> newKeys(Pairing pairing, RootContent latest, RoaringBitmap touched) {
        return TouchedFragments.in(latest, touched)
                .map(entry -> {
                    Descent descent = pairing.descent(entry.key(), entry.value(), fieldIds);
                    RoaringBitmap rows = RoaringBitmap.andNot(entry.value().live(table.storage()), descent.inherited());
                    fieldIds.forEach(id -> rows.or(descent.written(id)));
                    return new RowSource.Committed(latest)
                            .slice(entry.key(), entry.value(), keys)
                            .showing(rows);
                })
                .iterator();
    }

    private void checkAgainst(KeyIndex index, Iterator<FragmentSlice> rows, String finding) {
        forEachKey(rows, (hash, payload, bytes, start, length) -> {
            if (index.get(hash, bytes, start, length) != KeyIndex.ABSENT) {
                throw new ConflictException(
                        "The merge read version %d, and %s. Nothing was changed; run it again on the latest version."
                                .formatted(read.root().version(), keys.isEmpty() ? NO_KEY : finding));
            }
        });
    }

    private Iterator<FragmentSlice> insertedRows() {
        return inserted.stream()
                .map(WrittenFragment::fragment)
                .map(fragment -> new FragmentSlice(
                        0,
                        fragment.rows(),
                        RowSet.EMPTY,
                        keys.stream()
                                .map(key -> Stream.ofNullable(fragment.birthColumn(key.id()))
                                        .map(Values::whole)
                                        .toList())
                                .toList()))
                .iterator();
    }

    /** Gives the keys of some rows, as many at a time as fit in memory. If one index held them all, it returns that. */
    private @Nullable KeyIndex forEachIndex(Iterator<FragmentSlice> rows, Consumer<KeyIndex> action) {
        Indexer indexer = new Indexer(action);
        forEachKey(rows, indexer);
        action.accept(indexer.index);
        return indexer.isFirst ? indexer.index : null;
    }

    private void forEachKey(Iterator<FragmentSlice> rows, KeyEncoder.Sink sink) {
        KeyEncoder own = new KeyEncoder(keys);
        Batches.drain(
                table.reader().readAll(rows, keys),
                batch -> own.encodeAll(batch.getFieldVectors(), batch.getRowCount(), sink));
    }

    /** Fills indexes, and passes on each that is full. */
    private static final class Indexer implements KeyEncoder.Sink {
        /** An index that grows by doubling takes up to three times its weight. */
        private final long weightMax = Merge.memoryBytes(KeyIndex.WEIGHT_MAX) / 2;

        private final Consumer<KeyIndex> action;
        private KeyIndex index = new KeyIndex(1);
        private long weight;
        private boolean isFirst = true;

        Indexer(Consumer<KeyIndex> action) {
            this.action = action;
        }

        @Override
        public void accept(long hash, long payload, byte[] bytes, int start, int length) {
            index.putIfAbsent(hash, payload, bytes, start, length);
            weight += KeyList.weight(length);
            if (weight > weightMax) {
                action.accept(index);
                index = new KeyIndex(1);
                weight = 0;
                isFirst = false;
            }
        }
    }
}
