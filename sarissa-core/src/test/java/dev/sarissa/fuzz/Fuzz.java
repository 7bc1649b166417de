package dev.sarissa.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.sarissa.SarissaException;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs a parser on the inputs of consecutive seeds. Each must end in a value or in a clear error, in bounded memory and
 * time. The properties {@code sarissa.fuzz.seed}, {@code .cases} and {@code .seconds} choose other seeds, and more.
 */
public final class Fuzz {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    /** Cases take milliseconds, so only a hang lasts this long, however busy the machine is. */
    private static final long HANG_SECONDS = 120;

    private static final long HEAP_BYTES_FREE = 4 << 20;
    private static final long HEAP_BYTES_PER_BYTE = 1000;
    private static final Pattern UNCLEAR = Pattern.compile("java\\.(lang|nio)\\.[\\w.]+(Exception|Error)|: null\\.");

    private final String target;
    private final Case body;

    /** The first failure at each place in the code. */
    private final Map<String, AssertionError> failures = new LinkedHashMap<>();

    private long accepted;
    private long refused;

    /** Makes one input and checks what becomes of it. It throws a {@link SarissaException} if that is refused. */
    public interface Case {
        void run(Mutator mutator) throws Exception;
    }

    private Fuzz(String target, Case body) {
        this.target = target;
        this.body = body;
    }

    /** Runs a few cases, or as many as the properties say. The caller must be the test method, or a lambda in it. */
    public static void run(int quickCases, Case body) {
        StackTraceElement test = new Throwable().getStackTrace()[1];
        String target = test.getClassName().replaceFirst(".*\\.", "") + "#"
                + test.getMethodName().replaceFirst("lambda\\$(\\w+)\\$.*", "$1");
        long seconds = Long.getLong("sarissa.fuzz.seconds", 0);
        long cases = Long.getLong("sarissa.fuzz.cases", seconds > 0 ? Long.MAX_VALUE : quickCases);
        new Fuzz(target, body).run(Long.getLong("sarissa.fuzz.seed", 1), cases, seconds);
    }

    private void run(long firstSeed, long cases, long seconds) {
        ExecutorService worker = Executors.newSingleThreadExecutor(work -> {
            Thread thread = new Thread(work, "fuzz");
            thread.setDaemon(true);
            return thread;
        });
        long start = System.nanoTime();
        long done = 0;
        try {
            while (done < cases && (seconds == 0 || System.nanoTime() - start < TimeUnit.SECONDS.toNanos(seconds))) {
                watch(worker, firstSeed + done++);
            }
        } finally {
            worker.shutdownNow();
        }
        if (System.getProperty("sarissa.fuzz.seed") != null) {
            System.out.printf(
                    Locale.ROOT, "%s: %,d inputs, %,d accepted, %,d refused%n", target, done, accepted, refused);
        }
        if (!failures.isEmpty()) {
            AssertionError all = new AssertionError(String.join(
                    "\n", failures.values().stream().map(Throwable::getMessage).toList()));
            failures.values().forEach(all::addSuppressed);
            throw all;
        }
        assertThat(accepted > 0 || done < 100)
                .as("Some input gets past the parser")
                .isTrue();
    }

    private void watch(ExecutorService worker, long seed) {
        try {
            worker.submit(() -> attempt(seed)).get(HANG_SECONDS, TimeUnit.SECONDS);
            accepted++;
        } catch (ExecutionException e) {
            Throwable error = e.getCause();
            if (error instanceof SarissaException && isClear(error.getMessage())) {
                refused++;
            } else {
                failures.putIfAbsent(error.getClass() + place(error), failure(seed, error));
            }
        } catch (TimeoutException | InterruptedException e) {
            throw failure(seed, e);
        }
    }

    /** Classes and tables that are set up on first use take memory once, so too much only counts the second time. */
    private long attempt(long seed) throws Exception {
        try {
            body.run(new Mutator(seed));
        } catch (OverCap first) {
            body.run(new Mutator(seed));
        }
        return seed;
    }

    private static String place(Throwable error) {
        return Stream.of(error.getStackTrace())
                .map(StackTraceElement::toString)
                .filter(frame -> frame.contains("dev.sarissa.") && !frame.contains(".Fuzz."))
                .findFirst()
                .orElse("");
    }

    private AssertionError failure(long seed, Throwable error) {
        return new AssertionError(
                "Seed %d fails with %.400s at %s%n  Replay it with: scripts/fuzz --only '%s' --seed %d --cases 1"
                        .formatted(seed, error, place(error), target, seed),
                error);
    }

    /** Whether a message is in words of its own, and not that of an exception that something tripped over. */
    public static boolean isClear(String message) {
        return message != null
                && !message.isBlank()
                && !UNCLEAR.matcher(message).find();
    }

    /** Runs a parser, which may allocate 4 MiB, and 1,000 times the size of its input. */
    public static <T> T parse(int inputBytes, Callable<T> parser) throws Exception {
        return within(HEAP_BYTES_FREE + HEAP_BYTES_PER_BYTE * inputBytes, parser);
    }

    /** Runs work that may allocate this much heap on the calling thread, whether it fails or not. */
    public static <T> T within(long heapBytes, Callable<T> work) throws Exception {
        return within(heapBytes, THREADS::getCurrentThreadAllocatedBytes, work);
    }

    /** The same for work that other threads take part in. */
    public static <T> T withinAllThreads(long heapBytes, Callable<T> work) throws Exception {
        return within(
                heapBytes,
                () -> Arrays.stream(THREADS.getThreadAllocatedBytes(THREADS.getAllThreadIds()))
                        .sum(),
                work);
    }

    private static <T> T within(long heapBytes, LongSupplier allocated, Callable<T> work) throws Exception {
        long before = allocated.getAsLong();
        T value;
        try {
            value = work.call();
        } catch (Exception e) {
            OverCap.check(allocated.getAsLong() - before, heapBytes, e);
            throw e;
        }
        OverCap.check(allocated.getAsLong() - before, heapBytes, null);
        return value;
    }

    private static final class OverCap extends AssertionError {
        private static final long serialVersionUID = 1;

        private OverCap(String message, Exception outcome) {
            super(message, outcome);
        }

        static void check(long taken, long cap, Exception outcome) {
            if (taken > cap) {
                throw new OverCap("It allocated %d bytes, and may take %d.".formatted(taken, cap), outcome);
            }
        }
    }
}
