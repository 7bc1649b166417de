package dev.sarissa.internal.maintenance.cleanup;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.computed.ColumnCells;
import dev.sarissa.internal.computed.Settler;
import dev.sarissa.internal.computed.StateWriter;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.ColumnPointer;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.KeyRecord;
import dev.sarissa.internal.metadata.Rewrite;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.proto.TaggedProtos.UndoneChanges;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.roaringbitmap.RoaringBitmap;

/** Removes entries that no change or job can need any more, in bounded commits. A tag keeps none: it may stand for years, and its
 * readers can pair rows by their ids. */
final class EntrySweeper {
    private static final int ENTRIES_PER_COMMIT = 1000;

    private final TableContext table;
    private final Retained retained;
    private final RootContent latest;
    private final Root oldest;

    /** One clock that is ahead, this one or that of any commit, must not end the keys' window early. */
    private final long nowMillis;

    /** Every intent that can still commit read one of these versions or a later one. */
    private final List<ReadVersions> horizon = new ArrayList<>();

    private final List<Consumer<Draft>> steps = new ArrayList<>();

    EntrySweeper(TableContext table, Retained retained) {
        this.table = table;
        this.retained = retained;
        latest = retained.latest();
        nowMillis = Math.min(latest.root().timeMillis(), table.environment().nowMillis());

        retained.openJobs().forEach(job -> horizon.add(job.start()));
        oldest = table.log().read(retained.floor());
        horizon.add(ReadVersions.of(oldest));
    }

    void run() {
        if (!table.log().isAboveFloor(oldest)) {
            return; // A later cleanup has taken over, and the root that was read may not be the real one.
        }
        State state = latest.root().state();
        long rewrites = horizon.stream().mapToLong(ReadVersions::rewrites).min().orElseThrow();
        ColumnPointer.versions(state.columns()).keySet().forEach(fieldId -> sweepPatches(fieldId, rewrites));
        state.rewrites()
                .scan()
                .filter(entry -> entry.value().sequence() <= rewrites)
                .forEach(entry -> add(draft -> {
                    draft.rewrites().set(entry.key(), null);
                    draft.setHeader(
                            draft.header().withSweptRewrite(entry.value().sequence()));
                }));
        state.keys()
                .scan()
                .filter(entry -> entry.value().stream().anyMatch(this::isExpired))
                .forEach(entry -> add(draft -> sweepKeys(draft, entry.key())));
        forgetRestores(state);
        latest.schema().computedColumns().stream()
                .map(Column::id)
                .filter(fieldId -> Settler.isBehind(requireNonNull(ColumnCells.of(latest, fieldId))))
                .forEach(fieldId -> add(draft -> settle(draft, fieldId)));
        commit();
    }

    /** A restore is remembered only while the key of a change that it undid is. */
    private void forgetRestores(State state) {
        List<UndoneChanges> undone = state.header().tagged().getUndoneList();
        Set<UndoneChanges> inUse = undone.isEmpty()
                ? Set.of()
                : state.keys()
                        .scan()
                        .flatMap(entry -> entry.value().stream())
                        .filter(record -> !isExpired(record))
                        .flatMap(record -> undone.stream().filter(record::isAmong))
                        .collect(Collectors.toSet());
        List<UndoneChanges> needed = undone.stream().filter(inUse::contains).toList();
        if (needed.size() < undone.size()) {
            add(draft -> draft.setHeader(draft.header()
                    .withTagged(draft.header().tagged().toBuilder()
                            .clearUndone()
                            .addAllUndone(needed)
                            .build())));
        }
    }

    /** Otherwise only a publish raises the mark, and a column that has nothing to do gets none. */
    private static void settle(Draft draft, int fieldId) {
        ColumnCells column = ColumnCells.of(draft, fieldId);
        if (column != null) {
            new Settler(draft, column, new StateWriter(draft)).advance(Long.MAX_VALUE, new RoaringBitmap());
        }
    }

    private void sweepPatches(int fieldId, long rewrites) {
        long seenByAll = horizon.stream()
                .mapToLong(readVersions -> readVersions.columnVersion(fieldId))
                .min()
                .orElseThrow();
        AtomicLong last = new AtomicLong(-1);
        latest.manifest(fieldId).scan().forEach(entry -> {
            long fragmentId = ColumnPointer.fragmentId(entry.key());
            Predicate<Patch> isDead = isForgotten(fragmentId, rewrites)
                    ? patch -> true
                    : patch -> patch.values() == null && patch.stamp() <= seenByAll;
            if (isDead.test(entry.value()) && last.getAndSet(fragmentId) != fragmentId) {
                add(draft -> draft.setPatches(
                        fieldId,
                        fragmentId,
                        draft.patches(fieldId, fragmentId).stream()
                                .filter(isDead.negate())
                                .toList()));
            }
        });
    }

    private boolean isForgotten(long fragmentId, long rewrites) {
        Rewrite successor = latest.successor(fragmentId);
        return successor == null ? latest.fragment(fragmentId) == null : successor.sequence() <= rewrites;
    }

    private boolean isExpired(KeyRecord record) {
        return record.version() < retained.floor()
                && nowMillis - record.timeMillis() > KeyRecord.WINDOW.toMillis()
                && !record.claimsFileFrom(latest.header().retention().cutoffMillis());
    }

    private void sweepKeys(Draft draft, long slot) {
        List<KeyRecord> kept = Objects.requireNonNullElse(draft.keys().get(slot), List.<KeyRecord>of()).stream()
                .filter(record -> !isExpired(record))
                .toList();
        draft.keys().set(slot, kept.isEmpty() ? null : kept);
    }

    private void add(Consumer<Draft> step) {
        steps.add(step);
        if (steps.size() == ENTRIES_PER_COMMIT) {
            commit();
        }
    }

    /** After a restore, what was dead may be alive, so the rest is left to the next cleanup. */
    private void commit() {
        List<Consumer<Draft>> batch = List.copyOf(steps);
        steps.clear();
        if (batch.isEmpty()) {
            return;
        }
        table.committer().commit(Change.of(Operation.CLEANUP, "dead entries", draft -> {
            if (draft.header().epoch() == latest.header().epoch()) {
                draft.setHeader(draft.header().withCleanup(0, 0));
                batch.forEach(step -> step.accept(draft));
            }
            return Effect.NONE;
        }));
    }
}
