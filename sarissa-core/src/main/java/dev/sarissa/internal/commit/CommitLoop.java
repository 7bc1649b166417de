package dev.sarissa.internal.commit;

import dev.sarissa.StorageException;
import dev.sarissa.Version;
import dev.sarissa.internal.metadata.Binding;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.Features;
import dev.sarissa.internal.metadata.KeyRecord;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.spi.PutResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lands a group of changes as one version: validate against the latest root, build the next, put it if absent. */
final class CommitLoop {
    private static final int ATTEMPTS_MAX = 200;
    private static final int LOSSES_BEFORE_TURN = 3;
    private static final int DETAIL_LENGTH_MAX = 200;

    private final TableStorage storage;
    private final Environment environment;
    private final RootLog log;
    private final Coordination coordination;
    private final StoreArbiter store;
    private Turns turns;
    private long attemptMillis;

    CommitLoop(TableStorage storage, RootLog log, Coordination coordination) {
        this.storage = storage;
        this.log = log;
        this.coordination = coordination;
        environment = storage.environment();
        store = new StoreArbiter(storage, log);
        turns = new Turns(store, environment);
    }

    /** The root that the next group is likely to build on. Any thread may call this. */
    Root likelyBase() {
        return store.flushed(log.known());
    }

    /** Leaves each change with an outcome or a failure, or with neither if its caller should draft it again. */
    void run(List<Pending> group) {
        try {
            for (int attempt = 0; attempt < ATTEMPTS_MAX; attempt++) {
                followArbiter();
                boolean queued = attempt >= LOSSES_BEFORE_TURN
                        || turns.othersAreWaiting()
                        || group.stream().anyMatch(Pending::needsTurn);
                if (queued) {
                    turns.await(attemptMillis
                            + group.stream()
                                    .mapToLong(pending -> pending.draftMillis)
                                    .sum());
                }
                if (attempt(group, queued || attempt > 0)) {
                    return;
                }
            }
            throw new StorageException("The commit to %s lost %d races to writers that do not take turns."
                    .formatted(storage.location(), ATTEMPTS_MAX));
        } catch (RuntimeException e) {
            group.forEach(pending -> pending.fail(e));
        } finally {
            turns.release();
        }
    }

    /** Each version names the arbiter of the next, so no writer can go around it. */
    private void followArbiter() {
        Binding binding = log.known().binding();
        if (!Objects.equals(binding, turns.arbiter() instanceof LedgerArbiter ledger ? ledger.binding() : null)) {
            turns.release();
            turns = new Turns(
                    binding == null ? store : new LedgerArbiter(storage, log, binding, coordination.open(binding)),
                    environment);
        }
    }

    /** The first attempt may trust the root that the session has: a put that succeeds proves that it was the latest. */
    private boolean attempt(List<Pending> group, boolean fresh) {
        Arbiter arbiter = turns.arbiter();
        long start = environment.nowMillis();
        Root base = arbiter.base(fresh);
        if (base == null) {
            return false;
        }
        Root next = build(base, group);
        if (next.changes().isEmpty()) {
            return arbiter.standBy(fresh) && !wasSwept(base, group);
        }
        coordination.enroll(next);
        PutResult sent = arbiter.send(
                base, next, group.stream().noneMatch(pending -> pending.draft != null && pending.draft.isLarge()));
        attemptMillis = environment.nowMillis() - start;
        for (Pending pending : group) {
            if (pending.outcome != null && pending.outcome.version() == next.version()) {
                pending.inDoubtSinceMillis = Math.max(1, next.timeMillis());
            }
        }
        return switch (sent) {
            case CREATED -> {
                turns.release();
                yield arbiter.confirm();
            }
            case EXISTS -> false;
            case UNKNOWN ->
                throw new StorageException("The write of version " + next.version() + " was never answered.");
        };
    }

    /** Whether a change may have missed a file only because a cleanup has passed the base since it was read. */
    private boolean wasSwept(Root base, List<Pending> group) {
        return group.stream().anyMatch(Pending::missedAFile)
                && log.latest().retention().cleanups() > base.retention().cleanups();
    }

    /** The root after each change that can be applied. One that cannot fails alone. */
    Root build(Root base, List<Pending> group) {
        base.features().checkWritable(storage.location());
        long version = base.version() + 1;
        long timeMillis = Math.max(environment.nowMillis(), base.timeMillis());
        Features features = base.features().withBlockChecksums();
        State state = base.state();
        List<Version.Change> changes = new ArrayList<>();
        for (Pending pending : group) {
            Operation operation = pending.change.operation();
            pending.failure = null;
            try {
                pending.outcome = recall(pending, base, state);
                Rebase applied = pending.outcome == null ? pending.applyTo(storage, state) : null;
                boolean upgrades = operation == Operation.UPGRADE && !features.equals(base.features());
                if (applied != null && applied.changesNothing() && pending.key.generated() && !upgrades) {
                    pending.outcome = new Outcome(changes.isEmpty() ? base.version() : version, applied.effect());
                } else if (applied != null) {
                    Outcome outcome = new Outcome(version, applied.effect());
                    Supplier<ObjectId> ids = storage.ids(
                            ObjectId.NO_OWNER, state.header().retention().cutoffMillis());
                    state = pending.key.recordIn(applied.result(), operation, outcome, timeMillis, ids);
                    pending.outcome = outcome;
                    changes.add(summary(pending.change, applied.effect()));
                }
            } catch (RuntimeException e) {
                pending.fail(e);
            }
        }
        Binding binding = state.header().config().binding();
        if (binding != null && binding.since() == 0) {
            state = state.withHeader(state.header()
                    .withBinding(
                            new Binding(binding.address(), binding.location(), version, environment.randomLong())));
        }
        return new Root(
                version,
                environment.randomLong() >>> Byte.SIZE,
                timeMillis,
                List.copyOf(changes),
                features.withCoordinator(binding != null),
                state);
    }

    /**
     * The change's earlier result, if it has landed before. Otherwise any doubt is over: the base is past every root
     * that was sent, and does not hold the key.
     */
    private static @Nullable Outcome recall(Pending pending, Root base, State state) {
        Outcome earlier =
                pending.key.outcomeIn(state, pending.change.operation()).orElse(null);
        if (earlier == null && pending.inDoubtSinceMillis != 0) {
            if (base.timeMillis() - pending.inDoubtSinceMillis >= KeyRecord.WINDOW.toMillis()) {
                throw new StorageException("The writer stalled for longer than keys are kept; check the table first.");
            }
            pending.inDoubtSinceMillis = 0;
        }
        return earlier;
    }

    private static Version.Change summary(Change change, Effect effect) {
        String detail = change.detail();
        if (detail.codePointCount(0, detail.length()) > DETAIL_LENGTH_MAX) {
            detail = detail.substring(0, detail.offsetByCodePoints(0, DETAIL_LENGTH_MAX - 1)) + "…";
        }
        return new Version.Change(change.operation().label(), detail, effect.rows(), effect.fragments());
    }
}
