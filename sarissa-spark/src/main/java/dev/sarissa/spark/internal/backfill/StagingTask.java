package dev.sarissa.spark.internal.backfill;

import dev.sarissa.InvalidInputException;
import dev.sarissa.JobStager;
import dev.sarissa.Session;
import dev.sarissa.spark.internal.session.Settings;
import dev.sarissa.spark.internal.types.RowBuffer;
import dev.sarissa.spark.internal.write.WriteSettings;
import dev.sarissa.work.RowFailure;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** Stages a partition whose rows are an address and the job's outputs, or become that by a projection. */
record StagingTask(
        Settings settings,
        Broadcast<JobStager> stager,
        List<String> outputs,
        @Nullable RowWise projection) implements FlatMapFunction<Iterator<InternalRow>, StagingTask.Outcome> {
    record Outcome(long stagedRows, List<RowFailure> failures) implements Serializable {}

    /** A slow function's work on one fragment is staged this often, which bounds what a killed executor loses. */
    private static final long STAGE_EVERY_NANOS = Duration.ofMinutes(2).toNanos();

    @Override
    public Iterator<Outcome> call(Iterator<InternalRow> given) {
        List<RowFailure> failures = new ArrayList<>();
        Function<InternalRow, @Nullable InternalRow> compute =
                projection == null ? row -> row : projection.open(failures);
        Supplier<@Nullable InternalRow> rows = () -> {
            InternalRow row = null;
            while (row == null && given.hasNext()) {
                row = compute.apply(given.next());
            }
            return row;
        };
        Session session = settings.taskSession();
        try (JobStager.Sink sink = stager.value().open(session);
                RowBuffer buffer = new RowBuffer(stager.value().schema(outputs).getFields(), 1, session.allocator())) {
            Runnable stage = () -> {
                buffer.drain(sink::write);
                sink.flush();
            };
            long count = 0;
            long fragmentId = -1;
            long due = 0;
            long previous = -1;
            for (InternalRow row = next(rows, stage); row != null; row = next(rows, stage)) {
                if (row.isNullAt(0)) {
                    throw new InvalidInputException("A row has no _rowaddr. Filter out the rows that the table lacks.");
                }
                long address = row.getLong(0);
                if (address == previous && count > 0) {
                    throw new InvalidInputException(
                            "The query has more than one row for the _rowaddr %d. Keep one for each."
                                    .formatted(address));
                }
                previous = address;
                if (address >>> Integer.SIZE != fragmentId || System.nanoTime() - due > 0) {
                    buffer.drain(sink::write);
                    sink.endFragment();
                    fragmentId = address >>> Integer.SIZE;
                    due = System.nanoTime() + STAGE_EVERY_NANOS;
                }
                buffer.add(address, row);
                if (buffer.isFull(WriteSettings.BUFFER_BYTES)) {
                    buffer.drain(sink::write);
                }
                count++;
            }
            stage.run();
            return List.of(new Outcome(count, failures)).iterator();
        }
    }

    /** The next row, or null at the end. If computing it fails, the rows before it are staged first. */
    private static @Nullable InternalRow next(Supplier<@Nullable InternalRow> rows, Runnable stage) {
        try {
            return rows.get();
        } catch (Exception failure) { // Scala throws checked exceptions without declaring them.
            try {
                stage.run();
            } catch (RuntimeException e) {
                failure.addSuppressed(e);
            }
            throw failure;
        }
    }
}
