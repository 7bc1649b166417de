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
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.metadata.tree.TreeWriter;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.write.sink.AddressRuns;
import dev.sarissa.internal.write.sink.ValueWriter;
import dev.sarissa.types.ColumnMatcher;
import dev.sarissa.types.PlainTypes;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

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
    private final long[] fragmentIds;
    private final int[] fragmentRows;
    private final int[] readingIndexes;
    private final List<ReadStamps> readings;

    AddressStager(TableAddress table, RootContent read, JobState state) {
        JobDefinition job = state.job();
        TaskPlanner planner = new TaskPlanner(table, read, state);
        this.table = table;
        version = read.root().version();
        definition = job.write(new Encoder()).toByteArray();
        outputs = planner.outputs();
        notBeforeMillis = job.notBeforeMillis(read.header());
        maxNodeBytes = read.header().config().maxNodeBytes();
        maxChildren = read.header().config().maxChildren();
        int count = Math.toIntExact(read.root().state().fragments().totals().entries());
        fragmentIds = new long[count];
        fragmentRows = new int[count];
        readingIndexes = new int[count];
        List<Long> upstreamFiles = Collections.nCopies(job.inputCount(), 0L);
        Map<ReadStamps, Integer> distinct = new LinkedHashMap<>();
        Iterator<Entry<Fragment>> fragments = read.fragmentsFrom(0).iterator();
        for (int i = 0; i < count; i++) {
            Entry<Fragment> fragment = fragments.next();
            fragmentIds[i] = fragment.key();
            fragmentRows[i] = fragment.value().rows();
            readingIndexes[i] = distinct.computeIfAbsent(
                    planner.readStamps(fragment.key(), upstreamFiles), readStamps -> distinct.size());
        }
        readings = List.copyOf(distinct.keySet());
    }

    @Override
    public Sink open(Session session) {
        return new Output(table.in(session), JobDefinition.read(new Decoder(definition)));
    }

    private final class Output implements Sink {
        private final TableContext context;
        private final StagingArea area;
        private final Supplier<ObjectId> ids;
        private final AddressRuns runs = new AddressRuns();
        private @Nullable ValueWriter file;
        private long givenRows;

        Output(TableContext context, JobDefinition job) {
            this.context = context;
            area = new StagingArea(context.storage(), job);
            ids = context.storage().ids(job.id().owner(), notBeforeMillis);
        }

        @Override
        public void write(long[] rowAddresses, VectorSchemaRoot values) {
            AddressRuns.checkCount(rowAddresses, values.getRowCount());
            LongBuffer left = LongBuffer.wrap(rowAddresses);
            try {
                ColumnMatcher.all(values.getSchema(), PlainTypes.NO_DICTIONARIES, outputs.fields())
                        .arrange(values, givenRows, context.files().allocator(), piece -> {
                            long[] addresses = new long[piece.getRowCount()];
                            left.get(addresses);
                            writeRuns(addresses, piece);
                        });
                givenRows += rowAddresses.length;
            } catch (RuntimeException e) {
                close(); // The run has addresses whose values were not written.
                throw e;
            }
        }

        private void writeRuns(long[] addresses, VectorSchemaRoot values) {
            for (int start = 0; start < addresses.length; ) {
                int end = runs.extend(addresses, start);
                writeRun(values, start, end - start);
                if (end < addresses.length) {
                    flush();
                }
                start = end;
            }
        }

        private void writeRun(VectorSchemaRoot values, int start, int count) {
            int fragment = Arrays.binarySearch(fragmentIds, runs.current().fragmentId());
            Addresses.check(
                    version,
                    runs.current().fragmentId(),
                    runs.current().rows(),
                    fragment < 0 ? 0 : fragmentRows[fragment]);
            if (file == null) {
                file = new ValueWriter(context.files(), ids.get(), outputs.columns());
            }
            if (count > 0) {
                file.writeArranged(values, start, count);
            }
        }

        @Override
        public void flush() {
            AddressRuns.Run run = runs.cut();
            try (ValueWriter full = file) {
                file = null;
                if (full != null) {
                    ReadStamps readStamps =
                            readings.get(readingIndexes[Arrays.binarySearch(fragmentIds, run.fragmentId())]);
                    stage(
                            run.fragmentId(),
                            new StagedFile(context.storage().store(run.rows(), ids), full.finish(), 0, readStamps));
                }
            }
        }

        private void stage(long fragmentId, StagedFile staged) {
            Config shape = new Config(maxNodeBytes, maxChildren, List.of(), List.of(), Map.of());
            TreeWriter<List<StagedFile>> receipt = area.writer(area.nothing(), shape, notBeforeMillis);
            receipt.set(fragmentId, List.of(staged));
            area.writeReceipt(receipt.tree());
        }

        @Override
        public void close() {
            runs.cut();
            if (file != null) {
                file.close();
                file = null;
            }
        }
    }
}
