package dev.sarissa.internal.job;

import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.tree.Entry;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Lets cleanup forget ended jobs. A new job has no record in the root, since beginning it is no commit. So without more,
 * this could happen:
 *
 * <ol>
 *   <li>The put of a job's definition is delayed, or is sent twice.
 *   <li>That job, a rival for its name or the job that it comes after ends, and cleanup removes all that is left of it.
 *   <li>The put arrives, and the definition passes for a new job's.
 * </ol>
 *
 * <p>So the commit that forgets jobs also records every open one, and raises a floor: a definition of a lower generation
 * that has no record is not open, whenever it arrives. New generations start at the floor, so a path that cleanup deletes
 * never holds an open job again.
 *
 * <p>The new floor is announced in an earlier commit, and the definitions are listed in between. Whoever has seen a
 * definition, and then a root with no announcement, thus knows that the next raise will record it.
 */
public final class GenerationFloor {
    /** A floor is the table's count of cleanups, shifted. Format 1 began its generations there too. */
    private static final int CLEANUPS_SHIFT = 20;

    private GenerationFloor() {}

    /** Announces a floor above every generation so far. The header must be that of a new cleanup. */
    public static Header announce(Header header) {
        long floor = header.retention().cleanups() << CLEANUPS_SHIFT;
        return header.withTagged(
                header.tagged().toBuilder().setAnnouncedGenerationFloor(floor).build());
    }

    /**
     * The keys of the ended jobs that began before a cutoff, and from which no open job takes an input.
     *
     * @param listed every definition, listed after {@code latest} was read
     */
    public static Set<Long> forgettable(RootContent latest, List<JobDefinition> listed, long cutoffMillis) {
        Set<Long> keys = latest.root()
                .state()
                .jobs()
                .scan()
                .filter(entry -> !JobRecord.isOpen(entry.value()))
                .map(Entry::key)
                .collect(Collectors.toSet());
        for (JobDefinition job : listed) {
            if (job.isOpenIn(latest)) {
                job.upstreamInputs().forEach(input -> keys.remove(input.jobKey()));
            } else if (job.id().millis() >= cutoffMillis) {
                keys.remove(job.key());
            }
        }
        return keys;
    }

    /**
     * Raises the floor that {@code latest} announces, if any, and returns the latest version then. The cleanup that
     * announced it may have died, so anyone may do this. Of all who try, one makes a version.
     */
    public static RootContent settle(TableContext table, RootContent latest) {
        RootContent announcing = latest;
        while (announced(announcing.header()) > announcing.header().generationFloor()) {
            table.committer().commit(raise(announcing, new JobCatalog(table.storage()).all()));
            announcing = table.latest();
        }
        return announcing;
    }

    private static long announced(Header header) {
        return header.tagged().getAnnouncedGenerationFloor();
    }

    private static Change raise(RootContent announcing, List<JobDefinition> listed) {
        long floor = announced(announcing.header());
        Set<Long> forgotten =
                forgettable(announcing, listed, announcing.root().retention().cutoffMillis());
        return Change.of(Operation.CLEANUP, "ended jobs", draft -> {
            Header header = draft.header();
            if (header.generationFloor() < floor) {
                listed.stream()
                        .filter(job -> job.isOpenIn(draft) && draft.job(job.key()) == null)
                        .forEach(job -> draft.setJob(job.key(), job.recordIn(draft)));
                forgotten.forEach(key -> draft.setJob(key, null));
                draft.setHeader(header.withTagged(
                        header.tagged().toBuilder().setGenerationFloor(floor).build()));
            }
            return Effect.NONE;
        });
    }
}
