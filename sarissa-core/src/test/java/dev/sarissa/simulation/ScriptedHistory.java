package dev.sarissa.simulation;

import dev.sarissa.BatchFunction;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.internal.engine.Engine;
import dev.sarissa.internal.storage.Faults;
import dev.sarissa.internal.storage.FaultyStore;
import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.internal.storage.runtime.SystemEnvironment;
import dev.sarissa.testing.ArrowIpcFormat;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;

/** A table in memory, and the steps from which a test spells out one history. */
abstract class ScriptedHistory {
    final MemoryStore store = new MemoryStore(Simulation.LOCATION);
    final Session session = session((operation, path) -> Faults.Fault.NONE);
    final Table table = session.createTable(
            Simulation.LOCATION,
            new Schema(Stream.of("id", "x", "y").map(LongRows::field).toList()),
            TableOptions.defaults().withMaxNodeBytes(256).withMaxChildrenPerNode(4));

    Session session(Faults faults) {
        return Engine.create(
                SessionOptions.defaults().withCacheBytes(0),
                new Engine.Parts(
                        new SystemEnvironment(1), ignored -> new FaultyStore(store, faults), ArrowIpcFormat::new));
    }

    @AfterEach
    void close() {
        session.close();
    }

    void append(long... ids) {
        List<Long[]> rows = Arrays.stream(ids).mapToObj(id -> new Long[] {id}).toList();
        try (LongRows.Source reader = LongRows.reader(session.allocator(), List.of("id"), rows)) {
            table.append(reader);
        }
    }

    /** Writes the first input, or -1 for a null. */
    BatchFunction copyTo(String output) {
        return batch -> LongRows.batch(
                session.allocator(),
                List.of(output),
                LongRows.of(batch).stream()
                        .map(row -> new Long[] {Objects.requireNonNullElse(row[0], -1L)})
                        .toList());
    }

    void setXToId(String predicate) {
        table.update(table.latest().scan().select("id").where(predicate), List.of("x"), copyTo("x"));
    }

    List<Long> column(String name) {
        return LongRows.drain(table.latest().scan().select(name).read()).stream()
                .map(row -> row[0])
                .toList();
    }

    /** Runs {@code slow} in another session, and {@code meanwhile} just before its first such store call. */
    void race(Faults.Operation at, String pathPart, Consumer<Table> slow, Runnable meanwhile) {
        AtomicBoolean raced = new AtomicBoolean();
        try (Session other = session((operation, path) -> {
            if (operation == at && path.contains(pathPart) && !raced.getAndSet(true)) {
                meanwhile.run();
            }
            return Faults.Fault.NONE;
        })) {
            slow.accept(other.open(Simulation.LOCATION));
        }
    }

    /** Cleanup spares what was made in the same millisecond. */
    static void cleanUpLater(Table table) {
        LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
        table.cleanup(Duration.ZERO);
    }
}
