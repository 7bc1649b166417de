package dev.sarissa.simulation;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/** Virtual time, and threads of which exactly one runs at any moment. */
final class Scheduler {
    private static final long START_MILLIS = 1_700_000_000_000L;
    private static final ExecutorService THREADS = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work, "simulated-actor");
        thread.setDaemon(true);
        return thread;
    });

    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::millis).thenComparingLong(Event::order));
    private final Semaphore idle = new Semaphore(0);
    private long nowMillis = START_MILLIS;
    private long order;

    /** Either an effect, which runs on whichever thread has the turn, or a thread to hand the turn to. */
    private record Event(long millis, long order, Runnable effect, Semaphore thread) {}

    long nowMillis() {
        return nowMillis;
    }

    /** Lets time pass without giving up the turn. */
    void advance(long millis) {
        nowMillis += millis;
    }

    void after(long millis, Runnable effect) {
        events.add(new Event(nowMillis + millis, order++, effect, null));
    }

    /** Lets everything happen that is due before the caller wakes. */
    void sleep(long millis) {
        Semaphore turn = enqueue(millis);
        handOver();
        turn.acquireUninterruptibly();
    }

    /** Runs the bodies until all have ended and no effect is left. */
    void run(List<Runnable> bodies) {
        for (Runnable body : bodies) {
            Semaphore turn = enqueue(0);
            THREADS.execute(() -> {
                turn.acquireUninterruptibly();
                try {
                    body.run();
                } finally {
                    handOver();
                }
            });
        }
        handOver();
        idle.acquireUninterruptibly();
    }

    private Semaphore enqueue(long millis) {
        Semaphore turn = new Semaphore(0);
        events.add(new Event(nowMillis + millis, order++, null, turn));
        return turn;
    }

    private void handOver() {
        for (Event next = events.poll(); next != null; next = events.poll()) {
            nowMillis = Math.max(nowMillis, next.millis());
            if (next.thread() != null) {
                next.thread().release();
                return;
            }
            next.effect().run();
        }
        idle.release();
    }
}
