package dev.sarissa.internal.commit;

import dev.sarissa.InvalidInputException;
import dev.sarissa.StorageException;
import dev.sarissa.Version;
import dev.sarissa.internal.metadata.CoordinatorConfig;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.FormatFeatures;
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
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lands a group of changes as one version: validate against the latest root, build the next, put it if absent. */
final class CommitLoop {
    private static final int ATTEMPTS_MAX = 200;
    private static final int LOSSES_BEFORE_TICKET = 3;
    private static final int DETAIL_LENGTH_MAX = 200;

    private final TableStorage storage;
    private final Environment environment;
    private final RootLog log;
    private final Coordination coordination;
    private final StoreProtocol store;
    private TicketQueue tickets;
    private long attemptMillis;

    CommitLoop(TableStorage storage, RootLog log, Coordination coordination) {
        this.storage = storage;
        this.log = log;
        this.coordination = coordination;
        environment = storage.environment();
        store = new StoreProtocol(storage, log);
        tickets = new TicketQueue(store, environment);
    }

    /** The root that the next group is likely to build on. Any thread may call this. */
    Root likelyBase() {
        return store.flushed(log.known());
    }

    /** Leaves each change with an outcome or a failure, or with neither if its caller should draft it again. */
    void run(List<PendingChange> group) {
        try {
            for (int attempt = 0; attempt < ATTEMPTS_MAX; attempt++) {
                followProtocol();
                boolean queued = attempt >= LOSSES_BEFORE_TICKET
                        || tickets.othersAreWaiting()
                        || group.stream().anyMatch(PendingChange::needsTicket);
                if (queued) {
                    tickets.await(attemptMillis
                            + group.stream()
                                    .mapToLong(pending -> pending.draftMillis)
                                    .sum());
                }
                if (attempt(group, queued || attempt > 0)) {
                    return;
                }
            }
            throw new StorageException("The commit to %s lost %d races to writers that take no tickets."
                    .formatted(storage.location(), ATTEMPTS_MAX));
        } catch (RuntimeException e) {
            group.forEach(pending -> pending.fail(e));
        } finally {
            tickets.release();
        }
    }

    /** Each version names the protocol that decides the next, so no writer can go around it. */
    private void followProtocol() {
        CoordinatorConfig config = log.known().coordinator();
        if (!Objects.equals(
                config, tickets.protocol() instanceof CoordinatorProtocol ledger ? ledger.coordinator() : null)) {
            tickets.release();
            tickets = new TicketQueue(
                    config == null ? store : new CoordinatorProtocol(storage, log, config, coordination.open(config)),
                    environment);
        }
    }

    /** The first attempt may trust the root that the session has: a put that succeeds proves that it was the latest. */
    private boolean attempt(List<PendingChange> group, boolean fresh) {
        CommitProtocol protocol = tickets.protocol();
        long start = environment.nowMillis();
        Root base = protocol.base(fresh);
        if (base == null) {
            return false;
        }
        Root next = build(base, group);
        if (next.changes().isEmpty()) {
            return protocol.standBy(fresh) && !wasSwept(base, group);
        }
        coordination.enroll(next);
        PutResult sent = protocol.send(
                base, next, group.stream().noneMatch(pending -> pending.draft != null && pending.draft.isLarge()));
        attemptMillis = environment.nowMillis() - start;
        for (PendingChange pending : group) {
            if (pending.outcome != null && pending.outcome.version() == next.version()) {
                pending.inDoubtSinceMillis = Math.max(1, next.timeMillis());
                pending.sent.put(next.version(), new PendingChange.Sent(next.id(), next.timeMillis()));
            }
        }
        return switch (sent) {
            case CREATED -> {
                tickets.release();
                yield protocol.confirm();
            }
            case EXISTS -> false;
            case UNKNOWN ->
                throw new StorageException("The write of version " + next.version() + " was never answered.");
        };
    }

    /**
     * Whether a change may have failed on sound metadata: the base was read, a later version and a cleanup followed, and
     * the change then missed a node that only the base had. The next attempt uses the latest root.
     */
    private boolean wasSwept(Root base, List<PendingChange> group) {
        return group.stream().anyMatch(PendingChange::missedAFile)
                && Expiry.since(base.retention()).showsIn(log.latest());
    }

    /** The root after each change that can be applied. One that cannot fails alone. */
    Root build(Root base, List<PendingChange> group) {
        base.features().checkWritable(storage.location());
        long version = base.version() + 1;
        long timeMillis = Math.max(environment.nowMillis(), base.timeMillis());
        FormatFeatures features = base.features().upgraded();
        State state = base.state();
        List<Version.Change> changes = new ArrayList<>();
        for (PendingChange pending : group) {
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
        CoordinatorConfig config = state.header().config().coordinator();
        if (config != null && config.since() == 0) {
            state = state.withHeader(state.header()
                    .withCoordinator(new CoordinatorConfig(
                            config.address(), config.location(), version, environment.randomLong())));
        }
        return new Root(
                version,
                environment.randomLong() >>> Byte.SIZE,
                timeMillis,
                List.copyOf(changes),
                features.withCoordinator(config != null),
                state);
    }

    /**
     * The change's earlier result, if it has landed before. Otherwise any doubt is over: the base is past every root
     * that was sent, and does not hold the key.
     */
    private @Nullable Outcome recall(PendingChange pending, Root base, State state) {
        Operation operation = pending.change.operation();
        Optional<KeyRecord> own = pending.sent.isEmpty()
                ? Optional.empty()
                : pending.key.find(state, operation).filter(record -> isOwn(pending, record, base));
        if (own.isPresent()) {
            return new Outcome(own.get().version(), own.get().effect());
        }
        Outcome earlier;
        try {
            earlier = pending.key.outcomeIn(state, operation).orElse(null);
        } catch (InvalidInputException undone) {
            pending.inDoubtSinceMillis = 0; // An earlier call holds the key, so this one has not landed.
            throw undone;
        }
        if (earlier == null && pending.inDoubtSinceMillis != 0) {
            if (base.timeMillis() - pending.inDoubtSinceMillis >= KeyRecord.WINDOW.toMillis()) {
                throw new StorageException("The writer stalled for longer than keys are kept; check the table first.");
            }
            pending.inDoubtSinceMillis = 0;
        }
        return earlier;
    }

    /**
     * Whether this call's root recorded the key, and not an earlier call's. Where cleanup has expired that root, its time decides: a
     * stalled writer may have put another under the same number since.
     */
    private boolean isOwn(PendingChange pending, KeyRecord record, Root base) {
        PendingChange.Sent sent = pending.sent.get(record.version());
        return sent != null
                && sent.timeMillis() == record.timeMillis()
                && (record.version() < base.retention().floor()
                        || storage.findRoot(record.version())
                                .map(root -> root.id().equals(sent.id()))
                                .orElse(true));
    }

    private static Version.Change summary(Change change, Effect effect) {
        String detail = change.detail();
        if (detail.codePointCount(0, detail.length()) > DETAIL_LENGTH_MAX) {
            detail = detail.substring(0, detail.offsetByCodePoints(0, DETAIL_LENGTH_MAX - 1)) + "…";
        }
        return new Version.Change(change.operation().label(), detail, effect.rows(), effect.fragments());
    }
}
