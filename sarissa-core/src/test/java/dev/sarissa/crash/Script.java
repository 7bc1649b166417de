package dev.sarissa.crash;

import dev.sarissa.BatchFunction;
import dev.sarissa.Job;
import dev.sarissa.OnConflict;
import dev.sarissa.RunOptions;
import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.WriteOptions;
import dev.sarissa.simulation.LongRows;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/**
 * The steps of one writer. Each follows from its number alone and has a key, so a writer that is killed goes on with the
 * first step that it has not logged. A writer changes only its own rows, but its backfills cover everyone's.
 */
record Script(int writer) {
    static final List<String> COLUMNS = List.of("id", "hits", "triple");

    private static final int ROWS_PER_APPEND = 6;
    private static final long IDS_PER_WRITER = 1_000_000_000;
    private static final List<Kind> CYCLE = List.of(Kind.APPEND, Kind.UPDATE, Kind.APPEND, Kind.DELETE, Kind.BACKFILL);

    private enum Kind {
        APPEND,
        UPDATE,
        DELETE,
        BACKFILL
    }

    /**
     * What a row must hold.
     *
     * @param hits the updates that it has had, each of which adds one
     * @param filled whether a backfill that covers it has finished
     */
    record Row(long hits, boolean filled) {}

    static int cycleLength() {
        return CYCLE.size();
    }

    private long firstId(int step) {
        return writer * IDS_PER_WRITER + (long) step * ROWS_PER_APPEND;
    }

    /** An update touches the rows of this cycle and the last. */
    private long firstUpdatedId(int step) {
        return firstId(Math.max(0, step - 1 - CYCLE.size()));
    }

    /** A delete takes a row that has been updated and one that has not. */
    private List<Long> deletedIds(int step) {
        return List.of(firstId(step - 3) + 1, firstId(step - 1) + 4);
    }

    void perform(int step, Session session, Table table) {
        Table keyed = table.withKey(writer + "-" + step);
        switch (CYCLE.get(step % CYCLE.size())) {
            case APPEND -> {
                List<Long[]> rows = LongStream.range(firstId(step), firstId(step + 1))
                        .mapToObj(id -> new Long[] {id, 0L})
                        .toList();
                try (LongRows.Source reader = LongRows.reader(session.allocator(), List.of("id", "hits"), rows)) {
                    keyed.append(reader, WriteOptions.defaults().withRowsPerFragment(ROWS_PER_APPEND / 2));
                }
            }
            case UPDATE -> {
                String predicate = "id >= " + firstUpdatedId(step) + " AND id < " + firstId(step);
                Scan rows = table.latest().scan().select("hits").where(predicate);
                keyed.update(rows, List.of("hits"), function(session, "hits", hits -> hits + 1));
            }
            case DELETE ->
                keyed.delete("id IN (" + deletedIds(step).get(0) + ", "
                        + deletedIds(step).get(1) + ")");
            case BACKFILL -> {
                Job job =
                        table.job("fill-" + writer).reads("id").writes("triple").begin();
                while (job.isOpen()) {
                    job.run(
                            function(session, "triple", id -> 3 * id),
                            RunOptions.defaults().withThreads(1));
                    table.publish(List.of(job), OnConflict.KEEP_EXISTING);
                }
            }
        }
    }

    private static BatchFunction function(Session session, String output, LongUnaryOperator formula) {
        return batch -> LongRows.batch(
                session.allocator(),
                List.of(output),
                LongRows.of(batch).stream()
                        .map(row -> new Long[] {formula.applyAsLong(row[0])})
                        .toList());
    }

    /** The writer's rows after its first steps. */
    SortedMap<Long, Row> rowsAfter(int steps) {
        SortedMap<Long, Row> rows = new TreeMap<>();
        for (int step = 0; step < steps; step++) {
            switch (CYCLE.get(step % CYCLE.size())) {
                case APPEND ->
                    LongStream.range(firstId(step), firstId(step + 1)).forEach(id -> rows.put(id, new Row(0, false)));
                case UPDATE ->
                    rows.tailMap(firstUpdatedId(step)).replaceAll((id, row) -> new Row(row.hits() + 1, row.filled()));
                case DELETE -> deletedIds(step).forEach(rows::remove);
                case BACKFILL -> rows.replaceAll((id, row) -> new Row(row.hits(), true));
            }
        }
        return rows;
    }
}
