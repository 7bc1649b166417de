package dev.sarissa.internal.job;

import dev.sarissa.internal.format.Content;
import dev.sarissa.internal.format.RootContent;
import dev.sarissa.internal.format.RootId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A job's staged work and scope, with those of the open jobs that it borrows inputs from.
 *
 * @param scope the pinned version, or null if the job covers every row
 * @param lenders by job key
 */
record JobState(
        JobDefinition job,
        StagingArea.Staged staged,
        @Nullable RootContent scope,
        Map<Long, JobState> lenders) {
    /** The newest version that any of these jobs' results may have read. */
    static RootId newestRead(List<JobState> jobs) {
        return jobs.stream().map(JobState::readRoot).reduce(RootId::later).orElseThrow();
    }

    private RootId readRoot() {
        return lenders.values().stream()
                .map(JobState::readRoot)
                .reduce(staged.pin().readRoot(), RootId::later);
    }

    boolean anyHasPublished(Content content) {
        return content.job(job.key()) != null
                || job.loans().stream().anyMatch(loan -> content.job(loan.jobKey()) != null)
                || lenders.values().stream().anyMatch(lender -> lender.anyHasPublished(content));
    }

    /** After a restore or an overwrite, a job covers whatever rows the table has. */
    boolean coversEveryRow(Content content) {
        return scope == null || scope.header().epoch() != content.header().epoch();
    }

    /** How many jobs lie upstream, at most, which orders lenders before their borrowers. */
    int depth() {
        return lenders.values().stream()
                .mapToInt(lender -> lender.depth() + 1)
                .max()
                .orElse(0);
    }
}
