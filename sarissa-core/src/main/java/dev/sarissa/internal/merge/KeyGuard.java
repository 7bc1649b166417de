package dev.sarissa.internal.merge;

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
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.scan.RowSource;
import dev.sarissa.internal.write.WrittenFragment;
import dev.sarissa.types.Batches;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Commits an edit that inserts rows because their keys were absent, and makes sure that they still are.
 *
 * <p>Reading keys takes too long for the commit loop. So the guard first looks at the keys that have come since the edit read the
 * table, and the commit only checks that no more have. For that, each such commit raises the versions of its key columns, as an
 * update of a key does. A plain append that slips in between does no harm: it reads nothing, so it could as well have come after.
 */
public final class KeyGuard {
    private static final int CHECKS_MAX = 1000;

    private final TableContext table;
    private final RootContent read;
    private final List<Column> keys;
    private final List<Integer> fieldIds;
    private final List<WrittenFragment> inserted;

    /** All inserted keys, once they are known to fit one index. */
    private @Nullable KeyIndex allKeys;

    /** With no keys or no inserted rows it checks nothing. */
    public KeyGuard(TableContext table, RootContent read, List<Column> keys, List<WrittenFragment> inserted) {
        this.table = table;
        this.read = read;
        this.keys = keys;
        this.inserted = inserted;
        fieldIds = keys.stream().map(Column::id).toList();
    }

    public Outcome commit(Change change, Supplier<ChangeKey> key) {
        if (keys.isEmpty() || inserted.isEmpty()) {
            return table.committer().commit(change, key.get());
        }
        RootContent checked = read;
        RootContent latest = table.latest();
        for (int checks = 1; ; checks++) {
            Optional<Outcome> earlier = key.get().outcomeIn(latest.root().state(), change.operation());
            if (earlier.isPresent()) {
                return earlier.get();
            }
            check(checked, latest);
            checked = latest;
            try {
                return table.committer().commit(guarded(change, checked), key.get());
            } catch (ConflictException e) {
                latest = table.latest();
                if (checks == CHECKS_MAX || isCurrent(checked, latest::columnVersion)) {
                    throw e;
                }
            }
        }
    }

    private boolean isCurrent(RootContent checked, IntToLongFunction columnVersion) {
        return fieldIds.stream().allMatch(id -> columnVersion.applyAsLong(id) == checked.columnVersion(id));
    }

    private Change guarded(Change change, RootContent checked) {
        return Change.of(change.operation(), change.detail(), draft -> {
            if (!isCurrent(checked, draft::columnVersion)) {
                throw new ConflictException(
                        "Other merges keep adding keys faster than this one can check them. Nothing was changed; run it again.");
            }
            Effect effect = change.applyTo(draft);
            fieldIds.forEach(draft::newStamp);
            return effect;
        });
    }

    private void check(RootContent checked, RootContent latest) {
        ReadVersions.of(read.root()).check(latest.header(), Operation.MERGE, Long.MAX_VALUE);
        try {
            Pairing pairing = Pairing.of(table, checked, latest);
            RoaringBitmap touched = pairing.touched(fieldIds).grown();
            if (!touched.isEmpty()) {
                forEachIndex(index -> checkAgainst(index, newKeys(pairing, latest, touched)));
            }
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

    private void checkAgainst(KeyIndex index, Iterator<FragmentSlice> rows) {
        forEachKey(rows, (hash, payload, bytes, start, length) -> {
            if (index.get(hash, bytes, start, length) != KeyIndex.ABSENT) {
                throw new ConflictException(
                        "The merge read version %d, and a row with a key that it inserts has come since. Nothing was changed; run it again on the latest version."
                                .formatted(read.root().version()));
            }
        });
    }

    /** Gives the inserted keys, as many at a time as fit in memory. */
    private void forEachIndex(Consumer<KeyIndex> action) {
        if (allKeys != null) {
            action.accept(allKeys);
            return;
        }
        Iterator<FragmentSlice> rows = inserted.stream()
                .map(WrittenFragment::fragment)
                .map(fragment -> new FragmentSlice(
                        0,
                        fragment.rows(),
                        RowSet.EMPTY,
                        fieldIds.stream()
                                .map(id -> Stream.ofNullable(fragment.birthColumn(id))
                                        .map(Values::whole)
                                        .toList())
                                .toList()))
                .iterator();
        Indexer indexer = new Indexer(action);
        forEachKey(rows, indexer);
        allKeys = indexer.isFirst ? indexer.index : null;
        action.accept(indexer.index);
    }

    private void forEachKey(Iterator<FragmentSlice> rows, KeyEncoder.Sink sink) {

        KeyEncoder own = new KeyEncoder(keys);
        Batches.drain(
                table.reader().readAll(rows, keys),
                batch -> own.encode(batch.getFieldVectors(), batch.getRowCount(), row -> 0, sink));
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
