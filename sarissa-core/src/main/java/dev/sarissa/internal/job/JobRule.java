package dev.sarissa.internal.job;

import static dev.sarissa.internal.metadata.model.SharedRows.union;
import static dev.sarissa.internal.metadata.model.SharedRows.within;
import static dev.sarissa.internal.metadata.model.SharedRows.without;

import dev.sarissa.internal.computed.CellStates;
import dev.sarissa.internal.computed.ColumnCells;
import dev.sarissa.internal.computed.ColumnGraph;
import dev.sarissa.internal.computed.FragmentSearch;
import dev.sarissa.internal.computed.RowFilters;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.proto.TaggedProtos.NamedField;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** Which cells a job is to write, in one state of the table. */
final class JobRule {
    private final Content content;
    private final JobDefinition job;
    private final JobColumns columns;
    private final Kind kind;
    private final JobOutputs definitions;
    private final List<ColumnCells> outputs;
    private final boolean readsComputed;

    enum Kind {
        /** The cells that are missing or stale. */
        FILL,
        /** Every cell, once. */
        RECOMPUTE,
        /** The cells that were never written, or with {@code recompute} every cell once. What it writes are corrections. */
        ONE_OFF,
        /** Another function has taken an output since the job began, so it has only the cells that were never written. */
        OVERTAKEN
    }

    JobRule(Content content, JobDefinition job, JobColumns columns) {
        this.content = content;
        this.job = job;
        this.columns = columns;
        definitions = new JobOutputs(content, job, columns);
        if (!job.defines()) {
            kind = Kind.ONE_OFF;
        } else if (definitions.overtaken().isPresent()) {
            kind = Kind.OVERTAKEN;
        } else {
            kind = job.recompute() ? Kind.RECOMPUTE : Kind.FILL;
        }
        outputs = kind == Kind.FILL || kind == Kind.RECOMPUTE ? definitions.cells() : List.of();
        readsComputed =
                !new ColumnGraph(content).upstreamFirst(columns.inputs()).isEmpty();
    }

    Kind kind() {
        return kind;
    }

    /** Whether another function has taken an output, so that the job's values are stale there. */
    boolean hasLost(int output) {
        return kind == Kind.OVERTAKEN && definitions.isOvertaken(output);
    }

    /** The outputs under the job's definitions. It is empty if the job records none. */
    List<ColumnCells> outputs() {
        return outputs;
    }

    /** Whether the rows that its filter leaves out go into the outputs' marks. Otherwise only the job remembers them. */
    boolean recordsExclusions() {
        return kind == Kind.FILL && RowFilters.isLasting(job.fields().getFilter());
    }

    /** The fragments from an id on that can have undone rows, upstream jobs aside. */
    FragmentSearch withWork(long firstId) {
        FragmentSearch search = new FragmentSearch(content, firstId);
        if (kind != Kind.FILL) {
            return search.from(0);
        }
        outputs.forEach(output -> search.withWork(output, job.fields().getRetriesFailed()));
        return search;
    }

    /** Whether a {@link Survey} could tell it anything. */
    boolean dependsOnValues() {
        return job.fields().hasFilter()
                || (kind == Kind.FILL && outputs.stream().anyMatch(output -> output.fieldId() != JobDefinition.NEW))
                || (!outputs.isEmpty() && readsComputed);
    }

    /**
     * Finds the needs of a fragment.
     *
     * @param settled by output, the rows that the job has published, or that an update has written since it began
     * @param upstream by input, where the open job stands that it comes from
     */
    Needs needs(
            long fragmentId,
            Fragment fragment,
            RoaringBitmap scope,
            List<RoaringBitmap> settled,
            Map<Integer, Resolver.Upstream> upstream,
            KnownCells known) {
        List<RoaringBitmap> wanted = new ArrayList<>(job.outputCount());
        List<RoaringBitmap> undone = new ArrayList<>(job.outputCount());
        List<CellStates> states = new ArrayList<>(outputs.size());
        for (int output = 0; output < job.outputCount(); output++) {
            if (!outputs.isEmpty()) {
                states.add(outputs.get(output).states(fragmentId, fragment));
            }
            if (kind == Kind.FILL) {
                CellStates cells = withStagedInputs(states.get(output), output, upstream, known);
                wanted.add(within(cells.wanting(), scope));
                undone.add(toFill(cells, scope, settled.get(output)));
                continue;
            }
            RoaringBitmap open = RoaringBitmap.andNot(scope, settled.get(output));
            int fieldId = columns.outputs().get(output);
            if (!recomputes() && fieldId != JobDefinition.NEW) {
                open.andNot(written(fieldId, fragmentId, fragment));
            }
            wanted.add(open);
            undone.add(open);
        }
        boolean canWait = !outputs.isEmpty() && (readsComputed || !upstream.isEmpty());
        RoaringBitmap waiting = !canWait
                ? new RoaringBitmap()
                : RoaringBitmap.and(waiting(fragmentId, fragment, upstream, known), scope);
        RoaringBitmap excluded =
                job.fields().hasFilter() ? known.excluded(RoaringBitmap.or(undone.iterator())) : new RoaringBitmap();
        undone.replaceAll(rows -> without(without(rows, waiting), excluded));
        return new Needs(wanted, undone, waiting, excluded, states, known);
    }

    /** The written cells of an existing column that a recompute would write again. */
    RoaringBitmap replaced(int output, long fragmentId, Fragment fragment, Needs needs) {
        return recomputes()
                ? RoaringBitmap.and(
                        needs.wanted().get(output), written(columns.outputs().get(output), fragmentId, fragment))
                : new RoaringBitmap();
    }

    private boolean recomputes() {
        return job.recompute() && kind != Kind.OVERTAKEN;
    }

    private RoaringBitmap written(int fieldId, long fragmentId, Fragment fragment) {
        return content.storage().written(content.layers(fieldId, fragmentId, fragment));
    }

    /** An upstream job's staged values count as written already, so the cells that read them are stale. */
    private CellStates withStagedInputs(
            CellStates states, int output, Map<Integer, Resolver.Upstream> upstream, KnownCells known) {
        known.examineNulls(columns.outputs().get(output), states);
        for (NamedField input : job.fields().getOutputs(output).getFunction().getInputsList()) {
            Resolver.Upstream source = upstream.get(input.getId());
            if (source != null) {
                states.inputChanged(source.changing());
            }
        }
        return states;
    }

    /** A job tries a failed cell once: the publish of a second failure settles it. */
    private RoaringBitmap toFill(CellStates states, RoaringBitmap scope, RoaringBitmap settled) {
        RoaringBitmap rows = states.toComputeOrExamine();
        if (!recordsExclusions()) {
            rows = without(rows, settled);
        }
        if (job.fields().getRetriesFailed()) {
            rows = union(rows, without(states.failed(), union(states.excluded(), settled)));
        }
        return within(rows, scope);
    }

    /** Rows that an upstream job has yet to stage do not wait in this sense: they keep this job open. */
    private RoaringBitmap waiting(
            long fragmentId, Fragment fragment, Map<Integer, Resolver.Upstream> upstream, KnownCells known) {
        ColumnGraph.InFragment table = new ColumnGraph(content).in(fragmentId, fragment, known);
        RoaringBitmap waiting = new RoaringBitmap();
        for (int input = 0; input < job.inputCount(); input++) {
            Resolver.Upstream source = upstream.get(input);
            int fieldId = columns.inputs().get(input);
            waiting.or(source == null ? table.blocking(fieldId) : source.blocking(() -> table.blocking(fieldId)));
        }
        return waiting;
    }
}
