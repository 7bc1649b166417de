package dev.sarissa.internal.job;

import dev.sarissa.JobStager;
import dev.sarissa.Session;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Config;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Addresses;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.model.WrittenCells;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.metadata.tree.TreeWriter;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.write.CellWriter;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Stages values for the addresses of one version. It carries what a task would have been told of each fragment, in 16
 * bytes apiece.
 */
final class AddressStager implements JobStager {
    private static final long serialVersionUID = 1;

    private final TableAddress table;
    private final long version;
    private final byte[] definition;
    private final TableSchema outputs;
    private final long notBeforeMillis;
    private final int maxNodeBytes;
    private final int maxChildren;
    /** Only if computed columns read the outputs does a worker read anything, to compare its values with the old ones. */
    private final boolean hasReaders;

    private final long[] fragmentIds;
    private final int[] fragmentRows;
    private final int[] stampIndexes;
    private final List<ReadStamps> distinctStamps;

    AddressStager(TableAddress table, RootContent read, JobState state) {
        JobDefinition job = state.job();
        TaskPlanner planner = new TaskPlanner(table, read, state);
        this.table = table;
        version = read.root().version();
        definition = job.write(new Encoder()).toByteArray();
        outputs = planner.outputs();
        hasReaders = ValueComparison.hasReaders(read, job);
        notBeforeMillis = job.notBeforeMillis(read.header());
        maxNodeBytes = read.header().config().maxNodeBytes();
        maxChildren = read.header().config().maxChildren();
        int count = Math.toIntExact(read.root().state().fragments().totals().entries());
        fragmentIds = new long[count];
        fragmentRows = new int[count];
        stampIndexes = new int[count];
        Map<ReadStamps, Integer> distinct = new LinkedHashMap<>();
        Iterator<Entry<Fragment>> fragments = read.fragmentsFrom(0).iterator();
        for (int i = 0; i < count; i++) {
            Entry<Fragment> fragment = fragments.next();
            fragmentIds[i] = fragment.key();
            fragmentRows[i] = fragment.value().rows();
            stampIndexes[i] = distinct.computeIfAbsent(
                    planner.readStamps(fragment.key(), Map.of()), readStamps -> distinct.size());
        }
        distinctStamps = List.copyOf(distinct.keySet());
    }

    @Override
    public Schema schema(List<String> columns) {
        return outputs.arrow(columns);
    }

    @Override
    public Sink open(Session session) {
        return new Output(table.in(session), JobDefinition.read(new Decoder(definition)));
    }

    /** A task in which the position of each row is its offset. */
    TaskToken wholeFragment(long jobKey, long fragmentId) {
        check(new long[] {Fragment.address(fragmentId, 0)});
        int index = Arrays.binarySearch(fragmentIds, fragmentId);
        return new TaskToken(
                jobKey,
                fragmentId,
                distinctStamps.get(stampIndexes[index]),
                RoaringBitmap.bitmapOfRange(0, fragmentRows[index]));
    }

    /** Refuses a row that the version lacks. */
    private void check(long[] addresses) {
        Addresses.byFragment(addresses).forEach((id, offsets) -> {
            int index = Arrays.binarySearch(fragmentIds, id);
            Addresses.check(version, id, offsets, index < 0 ? 0 : fragmentRows[index]);
        });
    }

    private final class Output implements Sink {
        private final StagingArea area;
        private final CellWriter cells;
        private final StagingPace pace;
        private final @Nullable ValueComparison comparison;

        Output(TableContext context, JobDefinition job) {
            area = new StagingArea(context.storage(), job);
            cells = ValueTask.writer(context, job.id(), notBeforeMillis, outputs);
            pace = new StagingPace(context.environment());
            comparison = hasReaders ? new ValueComparison(context, job) : null;
        }

        @Override
        public void write(long[] rowAddresses, VectorSchemaRoot values) {
            CellWriter.checkCount(rowAddresses, values.getRowCount());
            check(rowAddresses);
            try {
                cells.write(version, rowAddresses, values);
                stage(cells.takeEnded());
            } catch (RuntimeException e) {
                close(); // The open file may have addresses whose values were not written.
                throw e;
            }
        }

        @Override
        public void endFragment() {
            if (pace.isDue(cells)) {
                flush();
            }
        }

        @Override
        public void flush() {
            stage(cells.finish());
        }

        private void stage(List<WrittenCells> runs) {
            if (runs.isEmpty()) {
                return;
            }
            Config shape = new Config(maxNodeBytes, maxChildren, List.of(), List.of(), Map.of());
            TreeWriter<List<StagedItem>> receipt = area.writer(area.nothing(), shape, notBeforeMillis);
            for (WrittenCells run : runs) {
                ReadStamps read = distinctStamps.get(stampIndexes[Arrays.binarySearch(fragmentIds, run.fragmentId())]);
                StagedFile file = new StagedFile(run, read);
                StagingArea.add(
                        receipt,
                        run.fragmentId(),
                        List.of(comparison == null ? file : comparison.of(run.fragmentId(), file)));
            }
            area.writeReceipt(receipt.tree());
        }

        @Override
        public void close() {
            cells.close();
        }
    }
}
