package dev.sarissa.internal.job;

import dev.sarissa.Job;
import dev.sarissa.internal.computed.FragmentSearch;
import dev.sarissa.internal.computed.UnwrittenRows;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.Settled;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.tree.Entry;
import java.util.Iterator;
import org.roaringbitmap.RoaringBitmap;

/** Counts an open job's rows. It visits the fragments that can differ from the rest, and takes that from the table's totals. */
final class ProgressCount {
    private ProgressCount() {}

    static Job.Progress of(RootContent latest, JobState loaded) {
        JobState state = loaded.in(latest);
        Resolver resolver = new Resolver(latest, state);
        FragmentSearch search = resolver.withWork(0);
        UnwrittenRows unwritten = new UnwrittenRows(
                latest, isUnwrittenPending(state, resolver) ? search.leaveOutRest() : Fragment.MAX_ID);
        resolver.columns().outputs().forEach(fieldId -> unwritten.addWritten(search, fieldId));
        search.with(resolver.stagedFragments(() -> {}));
        if (state.job().defines()) {
            search.withBlocking(resolver.columns().inputs());
        }
        RootContent scope = state.scope();
        if (scope != null && !state.coversEveryRow(latest)) {
            // Only a fragment that came later can have rows which the job does not cover.
            search.from(Settled.at(scope.root().state().nextFragmentId(), scope.header())
                    .belowIn(latest.header()));
        }
        long rest = latest.root().state().fragments().totals().rows();
        long covered = 0;
        long staged = 0;
        long pending = 0;
        long waiting = 0;
        long failed = 0;
        for (Iterator<Entry<Fragment>> fragments = search.fragments().iterator(); fragments.hasNext(); ) {
            Entry<Fragment> next = fragments.next();
            FragmentWork work = resolver.resolve(next.key(), next.value());
            RoaringBitmap stagedRows = work.staged();
            rest -= next.value().liveRows();
            unwritten.visited(next);
            covered += work.scope().getCardinality();
            staged += stagedRows.getCardinality();
            pending += work.pending().getCardinality();
            waiting += RoaringBitmap.andNotCardinality(work.needs().waiting(), stagedRows);
            failed += work.failed().getCardinality();
        }
        pending += unwritten.rows();
        return new Job.Progress(covered + rest - staged - pending - waiting - failed, staged, pending, waiting, failed);
    }

    /** Whether a fragment that has never had a value of any output is all pending, if nothing is staged or waits there. */
    private static boolean isUnwrittenPending(JobState state, Resolver resolver) {
        return state.upstreams().isEmpty()
                && (resolver.rule().recordsExclusions()
                        || resolver.columns().outputs().stream().allMatch(id -> id == JobDefinition.NEW));
    }
}
