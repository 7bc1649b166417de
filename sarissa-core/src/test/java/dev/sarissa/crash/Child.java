package dev.sarissa.crash;

import dev.sarissa.CommitUnknownException;
import dev.sarissa.CompactionOptions;
import dev.sarissa.ConflictException;
import dev.sarissa.Session;
import dev.sarissa.StorageException;
import dev.sarissa.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** A process that works on the table until it is killed. Its log has one byte for each acknowledged step. */
public final class Child {
    static final int WRITERS = 8;
    static final int COMPACTOR = WRITERS;
    static final int CLEANER = WRITERS + 1;

    private static final Duration CLEANUP_AGE = Duration.ofSeconds(5);
    private static final long PAUSE_MILLIS_MAX = 400;

    private Child() {}

    /** Takes the table's location, the process's number and its log. Any error that it does not expect ends it. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        ProcessHandle.current()
                .parent()
                .orElseThrow()
                .onExit()
                .thenRun(() -> Runtime.getRuntime().halt(1));
        int number = Integer.parseInt(arguments[1]);
        Path log = Path.of(arguments[2]);
        try (Session session = Session.create()) {
            Table table = session.open(arguments[0]);
            for (int step = (int) Files.size(log); ; ) {
                if (attempt(number, step, session, table)) {
                    Files.write(log, new byte[1], StandardOpenOption.APPEND);
                    step++;
                }
                Thread.sleep(ThreadLocalRandom.current().nextLong(PAUSE_MILLIS_MAX));
            }
        }
    }

    /** A step fails only if it is so slow that the cleaner overtakes it. */
    private static boolean attempt(int number, int step, Session session, Table table) {
        long version = table.latest().version();
        long startNanos = System.nanoTime();
        try {
            switch (number) {
                case COMPACTOR ->
                    table.compaction(CompactionOptions.defaults()
                                    .withTargetRows(64)
                                    .withThreads(1)
                                    .withTasksPerCommit(2))
                            .run();
                case CLEANER -> table.cleanup(CLEANUP_AGE);
                default -> new Script(number).perform(step, session, table);
            }
            return true;
        } catch (ConflictException | StorageException | CommitUnknownException e) {
            if (Duration.ofNanos(System.nanoTime() - startNanos).compareTo(CLEANUP_AGE) < 0) {
                throw new IllegalStateException("Step " + step + " failed, having read version " + version, e);
            }
            return false;
        }
    }
}
