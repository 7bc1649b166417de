package dev.sarissa.internal.commit;

import dev.sarissa.internal.commit.Markers.Ticket;
import dev.sarissa.internal.storage.runtime.Environment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a writer that loses race after race from starving. It writes a commit ticket, which the others see in the listing that
 * ends each of their commits, and they queue behind it. Tickets are a courtesy: no safety rule depends on them, and a dead
 * writer's is removed when its lease ends. One thread at a time uses an instance.
 */
final class TicketQueue {
    private static final long LEASE_MILLIS_MIN = 1_000;
    private static final long LEASE_MILLIS_MAX = 600_000;
    private static final long POLL_MILLIS_MAX = 250;

    private final CommitProtocol protocol;
    private final Environment environment;
    private @Nullable Ticket held;

    TicketQueue(CommitProtocol protocol, Environment environment) {
        this.protocol = protocol;
        this.environment = environment;
    }

    CommitProtocol protocol() {
        return protocol;
    }

    /** Whether the last listing showed a writer ahead of this one. */
    boolean othersAreWaiting() {
        return held == null && !protocol.lastTickets().isEmpty();
    }

    /** Joins the queue and waits to be first. The lease is a multiple of the time that an attempt is likely to take. */
    void await(long attemptMillis) {
        List<Ticket> queue = protocol.tickets();
        Ticket ours = held;
        if (ours == null || !queue.contains(ours)) {
            long number = queue.isEmpty() ? 0 : queue.get(queue.size() - 1).number() + 1;
            long lease = Math.min(LEASE_MILLIS_MAX, LEASE_MILLIS_MIN + 4 * Math.max(0, attemptMillis));
            ours = new Ticket(number, environment.randomLong() >>> 8, lease);
            held = ours;
            protocol.addTicket(ours);
        }
        while (!queue.isEmpty() && Ticket.ORDER.compare(queue.get(0), ours) < 0) {
            queue = outlast(queue.get(0));
        }
    }

    /** Waits until a ticket is given up or its lease has ended, and returns the queue after it. */
    private List<Ticket> outlast(Ticket first) {
        for (long waited = 0; waited < Math.min(first.leaseMillis(), LEASE_MILLIS_MAX); ) {
            long pause = Math.min(POLL_MILLIS_MAX, 1 + waited / 4);
            long start = environment.nowMillis();
            environment.sleep(pause);
            List<Ticket> queue = protocol.tickets();
            if (!queue.contains(first)) {
                return queue;
            }
            waited += Math.max(pause, environment.nowMillis() - start);
        }
        protocol.removeTicket(first);
        return protocol.tickets();
    }

    /** Leaves the queue. It cannot fail a commit that has landed. */
    void release() {
        Ticket ours = held;
        if (ours != null) {
            held = null;
            protocol.removeTicket(ours);
        }
    }
}
