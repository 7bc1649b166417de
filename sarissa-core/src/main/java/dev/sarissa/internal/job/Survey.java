package dev.sarissa.internal.job;

import dev.sarissa.internal.computed.CellReads;
import dev.sarissa.internal.computed.ColumnCells;
import dev.sarissa.internal.computed.ColumnGraph;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.StateTest;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ColumnDefinition;
import dev.sarissa.internal.metadata.proto.TaggedProtos.FilterFields;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.metadata.tree.TreeWriter;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Parallel;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads what a job has to know before it can tell its pending rows: which rows its filter leaves out, and which cells that
 * came with their rows are null. It stages that as it goes, so the rest of the job needs only metadata.
 */
final class Survey {
    private static final int FRAGMENTS_AT_ONCE = 8;
    private static final int FRAGMENTS_PER_RECEIPT = 1024;

    private final TableContext table;
    private final RootContent content;
    private final JobState state;
    private final CellReads reads;

    Survey(TableContext table, RootContent content, JobState state) {
        this.table = table;
        this.content = content;
        this.state = state;
        reads = new CellReads(content, table.reader());
    }

    /** The job's state with what this has found. The version must be pinned. */
    JobState run(StagingArea area) {
        Resolver resolver = new Resolver(content, state);
        if (!resolver.dependsOnValues()) {
            return state;
        }
        Header header = content.header();
        long notBeforeMillis = state.job().notBeforeMillis(header);
        Supplier<ObjectId> ids = table.storage().ids(state.job().id().owner(), notBeforeMillis);
        TreeWriter<List<StagedItem>> all = area.writer(state.staged().items(), header.config(), notBeforeMillis);
        Iterator<Entry<Fragment>> fragments = resolver.withWork(0).fragments().iterator();
        while (fragments.hasNext()) {
            TreeWriter<List<StagedItem>> receipt = area.writer(area.nothing(), header.config(), notBeforeMillis);
            for (int read = 0; read < FRAGMENTS_PER_RECEIPT && fragments.hasNext(); read += FRAGMENTS_AT_ONCE) {
                for (Reading reading :
                        Parallel.map(table.environment().executor(), take(fragments), entry -> read(resolver, entry))) {
                    List<StagedItem> findings =
                            reading.findings(rows -> table.storage().store(rows, ids));
                    if (!findings.isEmpty()) {
                        StagingArea.add(receipt, reading.fragmentId, findings);
                        StagingArea.add(all, reading.fragmentId, findings);
                    }
                }
            }
            if (receipt.tree().totals().entries() > 0) {
                table.committer().upgrade();
                area.stage(receipt.tree(), header);
            }
        }
        return new JobState(state.job(), state.staged().with(all.tree()), state.scope(), state.upstreams());
    }

    private static List<Entry<Fragment>> take(Iterator<Entry<Fragment>> fragments) {
        List<Entry<Fragment>> taken = new ArrayList<>();
        while (taken.size() < FRAGMENTS_AT_ONCE && fragments.hasNext()) {
            taken.add(fragments.next());
        }
        return taken;
    }

    private Reading read(Resolver resolver, Entry<Fragment> entry) {
        Reading reading = new Reading(entry.key(), entry.value());
        reading.hasUndone =
                !resolver.resolve(entry.key(), entry.value(), reading).undone().isEmpty();
        return reading;
    }

    /** Whether the job has no row to compute, and nothing to record about its outputs. It stages nothing. */
    boolean findsNothing() {
        Resolver resolver = new Resolver(content, state);
        boolean records = resolver.rule().recordsExclusions();
        return resolver.withWork(0)
                .fragments()
                .map(entry -> read(resolver, entry))
                .noneMatch(reading -> reading.hasUndone
                        || (records
                                && reading.found.stream()
                                        .map(found -> found.finding().fieldId())
                                        .anyMatch(fieldId -> fieldId == Finding.JOB
                                                || resolver.columns().outputs().contains(fieldId))));
    }

    /** The reads of one fragment, and what they have shown. */
    final class Reading {
        private final long fragmentId;
        private final Fragment fragment;
        private final List<Finding.Found> found = new ArrayList<>();
        private boolean hasUndone;

        private Reading(long fragmentId, Fragment fragment) {
            this.fragmentId = fragmentId;
            this.fragment = fragment;
        }

        RoaringBitmap nulls(int fieldId, RoaringBitmap rows) {
            RoaringBitmap nulls = reads.nulls(fieldId, fragmentId, fragment, rows);
            note(Finding.Kind.VALUES, fieldId, 0, List.of(fieldId), RoaringBitmap.andNot(rows, nulls));
            return note(Finding.Kind.NULLS, fieldId, 0, List.of(fieldId), nulls);
        }

        RoaringBitmap excluded(ColumnCells column, RoaringBitmap rows) {
            ColumnDefinition definition = column.definition();
            return note(
                    Finding.Kind.EXCLUDED,
                    column.fieldId(),
                    definition.getFilterRevision(),
                    columnsOf(definition.getFilter()),
                    reads.excluded(column, fragmentId, fragment, rows));
        }

        RoaringBitmap excluded(JobDefinition job, RoaringBitmap rows) {
            FilterFields filter = job.fields().getFilter();
            return note(
                    Finding.Kind.EXCLUDED,
                    Finding.JOB,
                    job.generation(),
                    columnsOf(filter),
                    reads.excluded(filter, fragmentId, fragment, rows));
        }

        private static List<Integer> columnsOf(FilterFields filter) {
            return ColumnGraph.ids(filter.getColumnsList()).stream()
                    .map(StateTest::subjectOf)
                    .filter(id -> id > Column.ROW_ID.id())
                    .toList();
        }

        private RoaringBitmap note(
                Finding.Kind kind, int fieldId, long revision, List<Integer> watched, RoaringBitmap rows) {
            if (!rows.isEmpty()) {
                Map<Integer, Long> versions = new TreeMap<>();
                watched.forEach(id -> versions.put(id, content.columnVersion(id)));
                found.add(new Finding.Found(
                        new Finding(
                                kind,
                                fieldId,
                                revision,
                                RowSet.EMPTY,
                                content.header().epoch(),
                                versions),
                        rows.clone()));
            }
            return rows;
        }

        private List<StagedItem> findings(Function<RoaringBitmap, RowSet> store) {
            return found.stream()
                    .<StagedItem>map(one -> one.finding().on(store.apply(one.rows())))
                    .toList();
        }
    }
}
