package dev.sarissa.server.internal.embedded;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sarissa.server.internal.service.CallError;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * A call that is under way. Python handles a Ctrl-C only while its main thread is not in Java, so that thread has the work
 * done on another, and waits for it a moment at a time.
 */
public final class Call<T> {
    /** Python's threads, and the uploads that they feed, bound these. */
    private static final ExecutorService THREADS = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work, "sarissa-call");
        thread.setDaemon(true);
        return thread;
    });

    private final CountDownLatch ended = new CountDownLatch(1);
    private @Nullable Thread thread;
    private boolean cancelled;
    private @Nullable T result;
    private @Nullable String error;

    /** An {@code inline} call runs on the caller's thread, and has ended when this returns. */
    Call(Callable<T> work, boolean inline) {
        if (inline) {
            run(work);
        } else {
            THREADS.execute(() -> run(work));
        }
    }

    private void run(Callable<T> work) {
        synchronized (this) {
            thread = Thread.currentThread();
            if (cancelled) {
                thread.interrupt();
            }
        }
        try {
            end(work.call(), null);
        } catch (Exception | Error e) {
            end(null, e);
        } finally {
            ended.countDown();
        }
    }

    private synchronized void end(@Nullable T value, @Nullable Throwable failure) {
        thread = null;
        result = value;
        if (cancelled) {
            Thread.interrupted();
            discard();
        } else if (failure != null) {
            error = CallError.of(failure).json();
        }
    }

    /** Whether the call has ended within this time. */
    public boolean awaitEnd(long millis) throws InterruptedException {
        return ended.await(millis, MILLISECONDS);
    }

    /** Once it has ended: its result, or null if it has failed. */
    public synchronized @Nullable T result() {
        return result;
    }

    /** The {@link CallError} of a call that has failed. */
    public synchronized @Nullable String error() {
        return error;
    }

    /** Interrupts the work, and closes whatever it returns. A change may have been committed all the same. */
    public synchronized void cancel() {
        cancelled = true;
        if (thread != null) {
            thread.interrupt();
        }
        discard();
    }

    private void discard() {
        if (result instanceof ExportedRows rows) {
            rows.close();
        }
        result = null;
    }
}
