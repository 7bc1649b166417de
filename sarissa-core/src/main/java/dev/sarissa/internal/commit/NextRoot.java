package dev.sarissa.internal.commit;

import static java.util.Objects.requireNonNull;

import dev.sarissa.InvalidInputException;
import dev.sarissa.StorageException;
import dev.sarissa.Version;
import dev.sarissa.internal.metadata.CoordinatorConfig;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.KeyRecord;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Environment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Builds the root after a base from a group of changes. One that has landed before is only recalled, and one that cannot be applied fails alone. */
final class NextRoot {
    private static final int DETAIL_LENGTH_MAX = 200;

    private final TableStorage storage;
    private final Root base;
    private final long version;
    private final long timeMillis;
    private final List<Version.Change> changes = new ArrayList<>();
    private State state;

    private NextRoot(TableStorage storage, Root base, long nowMillis) {
        this.storage = storage;
        this.base = base;
        version = base.version() + 1;
        timeMillis = Math.max(nowMillis, base.timeMillis());
        state = base.state();
    }

    /** Gives each change an outcome or a failure, or neither if it is left out. They hold if the root lands. */
    static Root build(TableStorage storage, Root base, List<PendingChange> group) {
        base.features().checkWritable(storage.location());
        long nowMillis = storage.environment().nowMillis();
        NextRoot next = new NextRoot(storage, base, nowMillis);
        group.forEach(next::add);
        return next.finish(base.nextClockMillis(nowMillis));
    }

    private void add(PendingChange pending) {
        pending.failure = null;
        pending.isOfferOver = false;
        try {
            pending.outcome = recall(pending);
            if (pending.outcome == null && (!pending.isGuest || stands(requireNonNull(pending.offer)))) {
                apply(pending);
            }
        } catch (RuntimeException e) {
            pending.fail(e);
        }
    }

    private boolean stands(Offer offer) {
        return offer.version() <= base.version() && !offer.hasExpiredIn(state) && !offer.isWithdrawnIn(state);
    }

    private void apply(PendingChange pending) {
        Rebase applied;
        try {
            applied = pending.applyTo(storage, state);
        } catch (RuntimeException e) {
            withdraw(pending);
            throw e;
        }
        if (applied == null) {
            return;
        }
        Operation operation = pending.change.operation();
        Offer offer = pending.offer;
        boolean upgrades =
                operation == Operation.UPGRADE && !base.features().upgraded().equals(base.features());
        if (applied.changesNothing() && pending.key.generated() && offer == null && !upgrades) {
            pending.outcome = new Outcome(changes.isEmpty() ? base.version() : version, applied.effect());
            return;
        }
        Outcome outcome = new Outcome(version, applied.effect());
        record(
                applied.result(),
                pending.key,
                operation,
                outcome,
                offer == null ? 0 : offer.mark(),
                pending.change.detail(),
                pending.author);
        pending.outcome = outcome;
    }

    /**
     * A writer may report the failure of an offered change only once this has landed:
     *
     * <ol>
     *   <li>A holder of the turn reads the ticket, and stalls.
     *   <li>The writer takes the turn, and finds that its publish conflicts with a column.
     *   <li>That column is dropped. The holder wakes, and would land the publish.
     * </ol>
     */
    private void withdraw(PendingChange pending) {
        Offer offer = pending.offer;
        if (offer != null && !pending.isGuest) {
            if (!offer.isWithdrawnIn(state)) {
                Outcome nothing = new Outcome(version, Effect.NONE);
                record(
                        state,
                        offer.withdrawal(),
                        Operation.WITHDRAW,
                        nothing,
                        0,
                        "an attempt to " + pending.change.operation().label(),
                        pending.author);
            }
            pending.isOfferOver = true;
        }
    }

    private void record(
            State result,
            ChangeKey key,
            Operation operation,
            Outcome outcome,
            long offer,
            String detail,
            String author) {
        Supplier<ObjectId> ids =
                storage.ids(ObjectId.NO_OWNER, state.header().retention().cutoffMillis());
        state = key.recordIn(result, operation, outcome, timeMillis, offer, ids);
        String cut = detail.codePointCount(0, detail.length()) > DETAIL_LENGTH_MAX
                ? detail.substring(0, detail.offsetByCodePoints(0, DETAIL_LENGTH_MAX - 1)) + "…"
                : detail;
        changes.add(new Version.Change(
                operation.label(),
                cut,
                outcome.effect().rows(),
                outcome.effect().fragments(),
                author));
    }

    private Root finish(long clockMillis) {
        Environment environment = storage.environment();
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
                clockMillis,
                List.copyOf(changes),
                base.features().upgraded().withCoordinator(config != null),
                state);
    }

    /**
     * The change's earlier result, if it has landed before. Otherwise any doubt about the roots that were sent is over: the base
     * is past them all, and does not hold the key.
     */
    private @Nullable Outcome recall(PendingChange pending) {
        Operation operation = pending.change.operation();
        Optional<Outcome> own = pending.takenIn(state)
                .or(() -> pending.sent.isEmpty()
                        ? Optional.empty()
                        : pending.key
                                .records(state)
                                .filter(record -> isOwn(pending, record))
                                .findFirst()
                                .map(record -> new Outcome(record.version(), record.effect())));
        if (own.isPresent()) {
            return own.get();
        }
        Outcome earlier;
        try {
            earlier = pending.key.outcomeIn(state, operation).orElse(null);
        } catch (InvalidInputException taken) {
            // An earlier call holds the key, so this one has not landed, and never will.
            pending.inDoubtSinceMillis = 0;
            pending.isOfferOver = true;
            throw taken;
        }
        if (earlier == null) {
            checkKeyWouldShow(pending);
            pending.inDoubtSinceMillis = 0;
            pending.absentFrom = base;
        }
        return earlier;
    }

    private void checkKeyWouldShow(PendingChange pending) {
        boolean mayHaveBeenTaken = pending.offer != null && !pending.isGuest && pending.offer.hasExpiredIn(state);
        long sinceMillis =
                mayHaveBeenTaken ? requireNonNull(pending.absentFrom).timeMillis() : pending.inDoubtSinceMillis;
        if (sinceMillis != 0 && base.timeMillis() - sinceMillis >= KeyRecord.WINDOW.toMillis()) {
            throw new StorageException("The writer stalled for longer than keys are kept; check the table first.");
        }
    }

    /**
     * Whether this call's root recorded the key, and not an earlier call's. Where cleanup has expired that root, its time decides: a
     * stalled writer may have put another under the same number since.
     */
    private boolean isOwn(PendingChange pending, KeyRecord record) {
        PendingChange.Sent sent = pending.sent.get(record.version());
        return sent != null
                && record.operation().equals(pending.change.operation().label())
                && sent.timeMillis() == record.timeMillis()
                && (record.version() < base.retention().floor()
                        || storage.findRoot(record.version())
                                .map(root -> root.id().equals(sent.id()))
                                .orElse(true));
    }
}
