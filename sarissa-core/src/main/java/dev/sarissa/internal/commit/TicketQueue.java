package dev.sarissa.internal.commit;

import dev.sarissa.internal.commit.Markers.Ticket;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.runtime.Environment;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Orders writers that would otherwise lose race after race. A writer puts a commit ticket, which the others see in the listing
 * that ends each of their commits, and they queue behind it. The first in the queue has the turn. Tickets are a courtesy: no
 * safety rule depends on them, and a dead writer's is removed when its lease ends. One thread at a time uses an instance.
 */
final class TicketQueue {
    private static final long LEASE_MILLIS_MIN = 1_000;
    private static final long LEASE_MILLIS_MAX = 600_000;
    private static final long POLL_MILLIS_MAX = 250;

    /** A writer that has yet to commit cannot know how slow the store is. So no lease ends before this many looks at the queue. */
    private static final int POLLS_MIN = 12;

    /** For this long, a look at the queue is good enough to find its end. */
    private static final long RECENT_MILLIS = 3_000;

    private final CommitProtocol protocol;
    private final Environment environment;
    private @Nullable Ticket held;
    private List<Ticket> queue = List.of();
    private long seenMillis;
    private long lookMillis;
    private long lastWaitMillis;
    private boolean hadCompany;

    TicketQueue(CommitProtocol protocol, Environment environment) {
        this.protocol = protocol;
        this.environment = environment;
    }

    CommitProtocol protocol() {
        return protocol;
    }

    /**
     * Whether the last listing showed another writer, or the last wait did. Writers whose changes have landed together see an
     * empty queue, and would all come back to race for one version.
     */
    boolean isBusy() {
        return hadCompany || (held == null && !protocol.lastTickets().isEmpty());
    }

    /**
     * Joins the queue, and waits to be first or for the ticket to go.
     *
     * @param attemptMillis the time that an attempt is likely to take. The lease is a multiple of it
     * @param changes gives what a new ticket carries, if anything
     */
    void await(long attemptMillis, Supplier<@Nullable Encoder> changes) {
        Ticket ours = held != null ? held : join(attemptMillis, changes);
        long start = environment.nowMillis();
        look();
        hadCompany = ours.hasChanges() && !queue.equals(List.of(ours));
        // Writers die together, as when a cluster stops. So each lease that ends in a row takes twice as many tickets
        // with it.
        for (int dead = 1; queue.indexOf(ours) > 0; ) {
            if (outlast(queue.get(0), ours)) {
                dead = 1;
            } else {
                dead = Math.min(dead, queue.indexOf(ours));
                protocol.removeTickets(queue.subList(0, dead));
                dead *= 2;
                look();
            }
        }
        held = queue.contains(ours) ? ours : null;
        lastWaitMillis = seenMillis - start;
    }

    /** Numbers follow the clock, so that a writer need not look again before it joins, and is still behind those that came meanwhile. */
    private Ticket join(long attemptMillis, Supplier<@Nullable Encoder> changes) {
        if (Math.abs(environment.nowMillis() - seenMillis) > RECENT_MILLIS) {
            look();
        }
        Encoder content = changes.get();
        long number = protocol.lastTickets().stream()
                .mapToLong(ticket -> ticket.number() + 1)
                .reduce(environment.nowMillis(), Math::max);
        long lease = Math.min(LEASE_MILLIS_MAX, LEASE_MILLIS_MIN + 4 * Math.max(0, attemptMillis));
        Ticket ours = new Ticket(number, environment.randomLong() >>> 8, lease, content != null);
        held = ours;
        protocol.addTicket(ours, content);
        return ours;
    }

    private void look() {
        long start = environment.nowMillis();
        queue = protocol.tickets();
        seenMillis = environment.nowMillis();
        lookMillis = seenMillis - start;
    }

    /** Waits for either ticket to go, and returns false if the first one's lease ends before that. */
    private boolean outlast(Ticket first, Ticket ours) {
        long waited = 0;
        for (int polls = 0; polls < POLLS_MIN || waited < Math.min(first.leaseMillis(), LEASE_MILLIS_MAX); polls++) {
            // A few looks in each wait are enough. More would take the processors from the writer that has the turn.
            long pause = Math.min(POLL_MILLIS_MAX, 1 + Math.max(waited / 8, lastWaitMillis / 8 - lookMillis));
            long start = environment.nowMillis();
            environment.sleep(pause);
            look();
            if (!queue.contains(first) || !queue.contains(ours)) {
                return true;
            }
            waited += Math.max(pause, seenMillis - start);
        }
        return false;
    }

    /**
     * The tickets whose changes this writer may land, if it has the turn. They are all behind its own. A ticket that a dead writer
     * left long ago is ahead of it, so that change is dropped, and does not surprise a user who has made it again.
     */
    List<Ticket> offering() {
        return held == null
                ? List.of()
                : queue.stream().skip(1).filter(Ticket::hasChanges).toList();
    }

    /** Leaves the queue, and takes along those who need wait no longer. It cannot fail a commit that has landed. */
    void release(List<Ticket> served) {
        List<Ticket> leaving =
                Stream.concat(served.stream(), Stream.ofNullable(held)).toList();
        held = null;
        if (!leaving.isEmpty()) {
            protocol.removeTickets(leaving);
        }
    }
}
