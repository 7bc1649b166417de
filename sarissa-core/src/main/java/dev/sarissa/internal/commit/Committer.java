package dev.sarissa.internal.commit;

import static java.util.Objects.requireNonNull;

import dev.sarissa.CommitUnknownException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.commit.Draft.IdRange;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.FormatFeatures;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.TableStorage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Commits one session's changes to one table. Each caller drafts its own change, and then one of them leads: whatever
 * has queued up while the last put was in flight goes into the next version, in arrival order.
 */
public final class Committer {
    /** Bounds a root's summary of its changes. */
    static final int GROUP_SIZE_MAX = 1024;

    private static final int GATHER_SHARE = 8;
    private static final long GATHER_MILLIS_MAX = 50;

    private final TableStorage storage;
    private final RootLog log;
    private final Coordination coordination;
    private final CommitLoop loop;
    private final String author;

    /** The committer whose queue this one's changes join: itself, unless it was made by {@link #by}. */
    private final Committer shared;

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition groupEnded = lock.newCondition();
    private final Condition gathered = lock.newCondition();

    /** It holds at most one change for each calling thread. */
    private final Deque<PendingChange> queue = new ArrayDeque<>();

    private boolean leading;

    /** How many callers there were when the last group ended, and until when it is worth waiting for them all. */
    private int callers;

    private long gatherUntilMillis;

    public Committer(TableStorage storage, RootLog log, Coordinators coordinators, ChangeReader reader) {
        this.storage = storage;
        this.log = log;
        coordination = new Coordination(storage, coordinators);
        loop = new CommitLoop(storage, log, coordination, new TicketContent(storage, reader));
        author = "";
        shared = this;
    }

    private Committer(Committer shared, String author) {
        storage = shared.storage;
        log = shared.log;
        coordination = shared.coordination;
        loop = shared.loop;
        this.author = author;
        this.shared = shared;
    }

    /** Commits in the same groups, under an author's name. */
    public Committer by(String name) {
        return new Committer(shared, name);
    }

    public Coordination coordination() {
        return coordination;
    }

    /** Refuses, before any data is written, a table that cannot take a commit now. */
    public void checkWritable(Root root) {
        root.features().checkWritable(storage.location());
        coordination.reach(root.coordinator());
    }

    /**
     * Makes sure that the table lists the features of what this release writes. Every commit does that, so this is for
     * a writer of what no version holds, such as a job's receipts, which an earlier release would take for damage.
     */
    public void upgrade() {
        FormatFeatures features = log.known().features();
        if (!features.equals(features.upgraded())) {
            commitUnseen(Change.of(Operation.UPGRADE, "", draft -> Effect.NONE));
        }
    }

    /**
     * The first root of a table. Its nodes are written, and it is not. The change has no rival and is applied exactly once, so unlike any
     * other it may read files as it goes, such as those of a dataset that is imported.
     */
    public Root firstRoot(Header header, Change change) {
        return rootAfter(new Root(0, 0, 0, List.of(), FormatFeatures.NONE, State.empty(header, storage)), change);
    }

    /** A version that is ready for its caller to store. */
    Root rootAfter(Root base, Change change) {
        PendingChange pending = new PendingChange(change, ChangeKey.random(storage.environment()), author);
        Root root = NextRoot.build(storage, base, List.of(pending));
        if (pending.failure != null) {
            throw pending.failure;
        }
        root.state().writeNodes(storage.environment().executor());
        coordination.enroll(root);
        return root;
    }

    /** Commits a change under a key of its own. */
    public Outcome commit(Change change) {
        return commit(change, ChangeKey.random(storage.environment()));
    }

    public Outcome commit(Change change, ChangeKey key) {
        PendingChange pending = new PendingChange(change, key, author);
        draftAhead(pending, loop.likelyBase());
        while (true) {
            shared.takePart(pending);
            if (pending.failure != null) {
                throw pending.failure;
            }
            if (pending.outcome != null) {
                return pending.outcome;
            }
            redraft(pending);
        }
    }

    /** Does a change's reading and a large one's writing on its own thread, where it holds up nobody. */
    private void draftAhead(PendingChange pending, Root base) {
        pending.draftAhead(storage, base);
        try {
            if (pending.isLarge()) {
                requireNonNull(pending.draft)
                        .result()
                        .writeNodes(storage.environment().executor());
                log.latest();
            }
        } catch (RuntimeException e) {
            pending.draft = null; // The leader tries again, and has the last word.
        }
    }

    /**
     * A large append takes the next fragment ids, and spends seconds on its nodes. A small append commits meanwhile with the
     * same ids, and another would during every later try. So after its first loss, a large change reserves its ids.
     */
    private void redraft(PendingChange pending) {
        long ids = requireNonNull(pending.draft).idsTaken();
        if (ids > 0 && pending.reserved.count() == 0) {
            Change reserve = Change.of(
                    Operation.RESERVE, ids + " fragment ids", draft -> new Effect(0, 0, 0, draft.newFragmentIds(ids)));
            pending.reserved = new IdRange(commitUnseen(reserve).effect().count(), ids);
        }
        pending.redrafts++;
        if (!pending.needsTicket()) {
            draftAhead(pending, log.latest());
        }
    }

    /** Commits a step of a larger change, whose caller has no use for the step's key. */
    private Outcome commitUnseen(Change change) {
        try {
            return commit(change);
        } catch (CommitUnknownException e) {
            throw new StorageException("The store did not answer. Nothing was committed; try again.", e);
        }
    }

    /** Queues a change, and leads groups until some leader has settled it. */
    private void takePart(PendingChange pending) {
        lock.lock();
        try {
            pending.settled = false;
            queue.add(pending);
            if (queue.size() >= callers) {
                gathered.signal();
            }
            while (!pending.settled) {
                if (leading) {
                    groupEnded.awaitUninterruptibly();
                } else {
                    lead();
                }
            }
        } finally {
            lock.unlock();
        }
    }

    /** Is called with the lock held, and releases it while the group commits. */
    private void lead() {
        leading = true;
        gather();
        List<PendingChange> group = new ArrayList<>();
        while (!queue.isEmpty() && group.size() < GROUP_SIZE_MAX) {
            group.add(queue.remove());
        }
        lock.unlock();
        long start = storage.environment().nowMillis();
        // An interrupt closes the channels that a thread uses, and must not fail the others' changes.
        boolean interrupted = Thread.interrupted();
        try {
            loop.run(group);
        } catch (Error e) {
            for (PendingChange pending : group) {
                pending.failure = pending.unknown("The committing thread died.", e);
            }
            throw e;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
            lock.lock();
            leading = false;
            long end = storage.environment().nowMillis();
            callers = Math.min(GROUP_SIZE_MAX, group.size() + queue.size());
            gatherUntilMillis = end + (end - start) / GATHER_SHARE;
            group.forEach(pending -> pending.settled = true);
            groupEnded.signalAll();
        }
    }

    /**
     * The last group's callers usually come straight back. Without a short wait for them, callers split into two groups
     * that take turns, and each commit takes twice as long.
     */
    private void gather() {
        long millis = Math.min(
                GATHER_MILLIS_MAX, gatherUntilMillis - storage.environment().nowMillis());
        try {
            for (long nanos = TimeUnit.MILLISECONDS.toNanos(millis);
                    nanos > 0 && queue.size() < callers && storage.store().isDistant(); ) {
                nanos = gathered.awaitNanos(nanos);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
