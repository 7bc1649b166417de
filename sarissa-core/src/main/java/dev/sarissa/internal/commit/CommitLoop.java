package dev.sarissa.internal.commit;

import dev.sarissa.CorruptTableException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.commit.Markers.Ticket;
import dev.sarissa.internal.metadata.CoordinatorConfig;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.spi.PutResult;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Lands a group of changes as one version: validate against the latest root, build the next, put it if absent. Writers that
 * keep losing queue, and the first in the queue lands the changes that the others' tickets carry beside its own. */
final class CommitLoop {
    private static final int ATTEMPTS_MAX = 200;
    private static final int LOSSES_BEFORE_TICKET = 2;
    private static final int GUEST_TICKETS_MAX = 256;

    private final TableStorage storage;
    private final Environment environment;
    private final RootLog log;
    private final Coordination coordination;
    private final StoreProtocol store;
    private final TicketContent content;
    private TicketQueue tickets;
    private long attemptMillis;

    CommitLoop(TableStorage storage, RootLog log, Coordination coordination, TicketContent content) {
        this.storage = storage;
        this.log = log;
        this.coordination = coordination;
        this.content = content;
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
                        || tickets.isBusy()
                        || group.stream().anyMatch(PendingChange::needsTicket);
                if (queued) {
                    tickets.await(
                            attemptMillis
                                    + group.stream()
                                            .mapToLong(pending -> pending.draftMillis)
                                            .sum(),
                            () -> tickets.protocol() == store ? content.offer(group) : null);
                    if (haveBeenTaken(group)) {
                        return;
                    }
                }
                if (attempt(group, queued || attempt > 0)) {
                    return;
                }
            }
            throw new StorageException("The commit to %s lost %d races to writers that take no tickets."
                    .formatted(storage.location(), ATTEMPTS_MAX));
        } catch (RuntimeException e) {
            for (PendingChange pending : group) {
                pending.isOfferOver = false;
                pending.fail(e);
            }
        } finally {
            tickets.release(List.of());
        }
    }

    /** Whether another writer has landed them all, as far as the known root shows. */
    private boolean haveBeenTaken(List<PendingChange> group) {
        State state = log.known().state();
        try {
            for (PendingChange pending : group) {
                pending.failure = null;
                pending.outcome = pending.takenIn(state).orElse(null);
                if (pending.outcome == null) {
                    return false;
                }
            }
            return true;
        } catch (CorruptTableException e) {
            return false; // Cleanup may have swept that root. Real damage shows again on the latest.
        }
    }

    /** Each version names the protocol that decides the next, so no writer can go around it. */
    private void followProtocol() {
        CoordinatorConfig config = log.known().coordinator();
        if (!Objects.equals(
                config, tickets.protocol() instanceof CoordinatorProtocol ledger ? ledger.coordinator() : null)) {
            tickets.release(List.of());
            tickets = new TicketQueue(
                    config == null ? store : new CoordinatorProtocol(storage, log, config, coordination.open(config)),
                    environment);
        }
    }

    /** The first attempt may trust the root that the session has: a put that succeeds proves that it was the latest. */
    private boolean attempt(List<PendingChange> group, boolean fresh) {
        CommitProtocol protocol = tickets.protocol();
        long start = environment.nowMillis();
        CompletableFuture<Map<Ticket, List<PendingChange>>> reading = readGuests();
        Root base = protocol.base(fresh);
        Map<Ticket, List<PendingChange>> guests = Parallel.join(reading);
        if (base == null) {
            return false;
        }
        Parallel.forEach(
                environment.executor(),
                guests.values().stream()
                        .filter(changes -> changes.get(0).absentFrom == null)
                        .toList(),
                changes -> content.draft(changes, base));
        guests.values().removeIf(changes -> changes.stream().anyMatch(PendingChange::isLarge));
        List<PendingChange> all = Stream.concat(
                        group.stream(), guests.values().stream().flatMap(List::stream))
                .toList();
        Root next = NextRoot.build(storage, base, all);
        if (next.changes().isEmpty()) {
            return protocol.standBy(fresh) && !wasSwept(base, group);
        }
        coordination.enroll(next);
        PutResult sent = protocol.send(base, next, all.stream().noneMatch(PendingChange::isLarge));
        attemptMillis = environment.nowMillis() - start;
        for (PendingChange pending : group) {
            if (pending.outcome != null && pending.outcome.version() == next.version()) {
                pending.inDoubtSinceMillis = Math.max(1, next.timeMillis());
                pending.sent.put(next.version(), new PendingChange.Sent(next.id(), next.timeMillis()));
            }
        }
        return switch (sent) {
            case CREATED -> {
                guests.values().removeIf(changes -> changes.stream().anyMatch(guest -> guest.outcome == null));
                tickets.release(List.copyOf(guests.keySet()));
                yield protocol.confirm();
            }
            case EXISTS -> false;
            case UNKNOWN ->
                throw new StorageException("The write of version " + next.version() + " was never answered.");
        };
    }

    /** Reads and drafts, side by side and in the background, as many of the waiting writers' changes as a version takes. */
    private CompletableFuture<Map<Ticket, List<PendingChange>>> readGuests() {
        List<Ticket> offering =
                tickets.offering().stream().limit(GUEST_TICKETS_MAX).toList();
        Root likely = likelyBase();
        return CompletableFuture.supplyAsync(
                () -> {
                    List<List<PendingChange>> read = Parallel.map(
                            environment.executor(), offering, ticket -> content.guests(log.path(ticket), likely));
                    Map<Ticket, List<PendingChange>> guests = new LinkedHashMap<>();
                    for (int i = 0, count = 0; i < read.size() && count < Committer.GROUP_SIZE_MAX; i++) {
                        List<PendingChange> changes = read.get(i);
                        if (!changes.isEmpty()) {
                            guests.put(offering.get(i), changes);
                            count += changes.size();
                        }
                    }
                    return guests;
                },
                offering.isEmpty() ? Runnable::run : environment.executor());
    }

    /**
     * Whether a change may have failed on sound metadata: the base was read, a later version and a cleanup followed, and
     * the change then missed a node that only the base had. The next attempt uses the latest root.
     */
    private boolean wasSwept(Root base, List<PendingChange> group) {
        return group.stream().anyMatch(PendingChange::missedAFile)
                && Expiry.since(base.retention()).showsIn(log.latest());
    }
}
