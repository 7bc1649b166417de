package dev.sarissa.internal.commit;

import dev.sarissa.CorruptTableException;
import dev.sarissa.SarissaException;
import dev.sarissa.internal.metadata.Retention;
import dev.sarissa.internal.metadata.Root;
import java.util.function.Predicate;

/**
 * The one judge of whether a missing file has expired or is damage. An operation says what it counted on, and this says
 * whether cleanup has given that up. A caller that only falls back to the latest root need not ask. For example:
 *
 * <ol>
 *   <li>A task is planned on version 7.
 *   <li>A compaction replaces its fragment in version 8.
 *   <li>A cleanup commits a floor of 8, and only then deletes the old file.
 *   <li>The task misses the file. Any root that it reads from now on shows that floor.
 * </ol>
 *
 * <p>So a file that no expiry explains is damaged. One that is explained may be damaged too, and the caller starts again
 * on the latest version, or tells its own caller to. If that attempt needs the file, it reports the damage.
 */
@FunctionalInterface
public interface Expiry {
    /** The root must have been the latest at some time after the failure. */
    boolean showsIn(Root latest);

    /** For a reader of one version. */
    static Expiry ofVersion(long version) {
        return latest -> version < latest.retention().floor();
    }

    /** For a writer of files that no version and no job names yet. */
    static Expiry ofFilesFrom(long startMillis) {
        return latest -> startMillis < latest.retention().cutoffMillis();
    }

    /** For work on several versions, or on old files and new, which any further cleanup may disturb. */
    static Expiry since(Retention seen) {
        return latest -> latest.retention().cleanups() > seen.cleanups();
    }

    /**
     * For a reader of files that only a tag or a job kept. A cleanup looks at those after its commit, so one that began
     * long ago may still take what has been let go since.
     */
    static Expiry onceReleased(Predicate<Root> mayBeReleased) {
        return latest -> latest.retention().cleanups() > 0 && mayBeReleased.test(latest);
    }

    default Expiry or(Expiry other) {
        return latest -> showsIn(latest) || other.showsIn(latest);
    }

    /** Reads the latest root to judge a failure. If it cannot, then it throws rather than let a file pass for damaged. */
    default boolean explains(SarissaException failure, RootLog log) {
        try {
            return showsIn(log.latest());
        } catch (SarissaException unreadable) {
            if (failure instanceof CorruptTableException) {
                unreadable.addSuppressed(failure);
                throw unreadable;
            }
            failure.addSuppressed(unreadable);
            return false;
        }
    }
}
