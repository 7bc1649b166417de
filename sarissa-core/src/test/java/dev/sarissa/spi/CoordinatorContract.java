package dev.sarissa.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.Commit;
import dev.sarissa.CommitUnknownException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.NotFoundException;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.engine.Engine;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.storage.Faults;
import dev.sarissa.internal.storage.FaultyStore;
import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.SystemEnvironment;
import dev.sarissa.internal.storage.runtime.Workers;
import dev.sarissa.internal.write.Append;
import dev.sarissa.spi.Coordinator.Entry;
import dev.sarissa.spi.Coordinator.Term;
import dev.sarissa.testing.ArrowIpcFormat;
import dev.sarissa.testing.DistantStore;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What every coordinator must do, by itself and under tables. */
public abstract class CoordinatorContract {
    protected final String location = "memory://" + UUID.randomUUID();
    protected final MemoryStore store = new MemoryStore(location);
    private final Term term = new Term(location, new ObjectId(1, 2).toString(), 5, 9);
    private final Queue<Session> sessions = new ConcurrentLinkedQueue<>();

    protected abstract CoordinatorProvider newProvider();

    protected abstract String url();

    protected Map<String, String> properties() {
        return Map.of();
    }

    @AfterEach
    public void closeSessions() {
        sessions.forEach(Session::close);
    }

    protected Session session(ObjectStore through) {
        SessionOptions options = SessionOptions.defaults().withProperty("coordinator", url());
        for (Map.Entry<String, String> property : properties().entrySet()) {
            options = options.withProperty(property.getKey(), property.getValue());
        }
        Session session = Engine.create(
                options,
                new Engine.Parts(
                        new SystemEnvironment(8), any -> through, ArrowIpcFormat::new, List.of(newProvider())));
        sessions.add(session);
        return session;
    }

    protected Table create() {
        return session(store).createTable(location, Longs.schema("x"), TableFixture.TINY_NODES.withCoordinator(url()));
    }

    protected static Commit append(Table table) {
        return table.appendEmpty(1, WriteOptions.defaults());
    }

    /** Appends without first looking for later versions, as a commit of written fragments does. */
    protected static void appendBlindly(Table table) {
        TableContext context = ((EngineTable) table).context();
        context.committer().commit(Append.empty(context.content(context.log().known()), 1, 1));
    }

    private static Entry entry(long version, int content) {
        return new Entry(version, false, new byte[] {(byte) content}, new byte[] {7});
    }

    @Test
    public void ratifiesEachVersionOnceAndInOrder() {
        try (CoordinatorProvider provider = newProvider()) {
            Coordinator coordinator = provider.open(url(), properties());
            assertThat(coordinator.read(term, 0)).isEmpty();
            assertThat(coordinator.ratify(term, entry(6, 1))).isEqualTo(PutResult.EXISTS);
            coordinator.enroll(term);
            assertThat(coordinator.ratify(term, entry(7, 1))).isEqualTo(PutResult.EXISTS);
            assertThat(IntStream.range(0, 8).parallel().mapToObj(racer -> coordinator.ratify(term, entry(6, 1))))
                    .containsOnlyOnce(PutResult.CREATED);
            coordinator.enroll(term);
            assertThat(coordinator.ratify(term, entry(6, 2))).isEqualTo(PutResult.EXISTS);
            assertThat(coordinator.read(term, 5).orElseThrow().entries())
                    .singleElement()
                    .satisfies(entry -> assertThat(entry.root()).containsExactly(1));
            assertThat(coordinator.read(new Term(location + "/copy", term.tableId(), 5, 9), 0))
                    .isEmpty();
            coordinator.retire(location, term.tableId(), 5);
            assertThat(coordinator.read(term, 0)).isPresent();
            coordinator.retire(location, term.tableId(), 6);
            assertThat(coordinator.markMirrored(term, List.of(6L))).isEmpty();
        }
    }

    @Test
    public void keepsWhatIsNotMirroredAndLittleElse() {
        try (CoordinatorProvider provider = newProvider()) {
            Coordinator coordinator = provider.open(url(), properties());
            coordinator.enroll(term);
            coordinator.ratify(term, entry(6, 1));
            for (long version = 7; version < 60; version++) {
                coordinator.ratify(term, entry(version, 2));
                assertThat(coordinator.markMirrored(term, List.of(version))).hasValue(5);
            }
            List<Entry> entries = coordinator.read(term, 0).orElseThrow().entries();
            assertThat(entries).hasSize(Coordinator.MIRRORED_KEPT + 1);
            assertThat(entries.stream().filter(entry -> entry.root().length > 0).map(Entry::version))
                    .containsExactly(6L, 59L);
            assertThat(coordinator.markMirrored(term, List.of(6L))).hasValue(59);
        }
    }

    @Test
    public void holdsTicketsAndClaims() {
        try (CoordinatorProvider provider = newProvider()) {
            Coordinator coordinator = provider.open(url(), properties());
            coordinator.enroll(term);
            List.of("a", "b", "b").forEach(ticket -> coordinator.addTicket(term, ticket));
            coordinator.removeTicket(term, "a");
            assertThat(coordinator.read(term, 0).orElseThrow().tickets()).containsExactly("b");
            String name = location + "/'; --";
            coordinator.claim(name, new byte[] {1});
            coordinator.release(name, new byte[] {2});
            assertThat(coordinator.claim(name, new byte[] {2})).containsExactly(1);
            coordinator.release(name, new byte[] {1});
            assertThat(coordinator.claim(name, new byte[] {2})).containsExactly(2);
        }
    }

    /** Runs each writer on a thread of its own. */
    protected static void race(int writers, Consumer<Integer> writer) {
        Workers.run(writers, IntStream.range(0, writers).iterator(), writer);
    }

    @Test
    public void coordinatesAStoreWithNoConditionalPut() {
        ObjectStore loose = new DistantStore(store, location, false);
        assertThatThrownBy(() -> session(loose)
                        .createTable(
                                location,
                                Longs.schema("x"),
                                TableOptions.defaults().withCoordinator("storage")))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("second put");
        Table table = session(loose).createTable(location, Longs.schema("x"), TableFixture.TINY_NODES);
        assertThat(table.coordinator()).isEqualTo(url());
        race(4, writer -> {
            Table own = session(loose).open(location);
            own.job("same").writes(Longs.field("y")).begin();
            IntStream.range(0, 15).forEach(i -> append(own));
        });
        assertThat(table.latest().rowCount()).isEqualTo(60);
        assertThat(table.jobs()).hasSize(1);
        assertThatThrownBy(() -> table.switchCoordinator("storage")).hasMessageContaining("second put");
        table.cleanup(Duration.ZERO);
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    public void switchesEitherWayUnderRunningWriters() {
        Table table =
                session(new DistantStore(store)).createTable(location, Longs.schema("x"), TableFixture.TINY_NODES);
        assertThat(table.coordinator()).isEqualTo("storage");
        AtomicBoolean switching = new AtomicBoolean(true);
        AtomicLong appended = new AtomicLong();
        race(4, writer -> {
            Table own = session(new DistantStore(store)).open(location);
            if (writer > 0) {
                while (switching.get()) {
                    append(own);
                    appended.incrementAndGet();
                }
                return;
            }
            try {
                for (String next : List.of(url(), "storage", url(), "storage", url())) {
                    own.switchCoordinator(next);
                    assertThat(table.coordinator()).isEqualTo(next);
                    append(own);
                    appended.incrementAndGet();
                }
            } finally {
                switching.set(false);
            }
        });
        assertThat(table.latest().rowCount()).isEqualTo(appended.get());
        assertThat(table.history().count()).isEqualTo(table.latest().version());
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    public void aCopyIsReadOnlyUntilItIsGivenACoordinator() {
        append(create());
        Table copy = session(new DistantStore(store, location + "-copy", true)).open(location + "-copy");
        assertThat(copy.latest().rowCount()).isEqualTo(1);
        assertThatThrownBy(() -> append(copy)).hasMessageContaining("is a copy");
        assertThatThrownBy(() -> copy.cleanup(Duration.ZERO)).hasMessageContaining("is a copy");
        copy.switchCoordinator(url());
        append(copy);
        assertThat(copy.latest().rowCount()).isEqualTo(2);
    }

    @Test
    public void theNextWriterMirrorsWhatADeadOneHadRatified() {
        Table table = create();
        Table dying = session(new FaultyStore(
                        store,
                        (operation, path) ->
                                operation == Faults.Operation.PUT_IF_ABSENT ? Faults.Fault.FAIL : Faults.Fault.NONE))
                .open(location);
        assertThatThrownBy(() -> append(dying.withKey("k"))).isInstanceOf(CommitUnknownException.class);
        assertThat(table.latest().version()).isEqualTo(1);
        assertThat(append(table).version()).isEqualTo(3);
        assertThat(append(table.withKey("k")).version()).isEqualTo(2);
        assertThat(session(store).open(location).latest().rowCount()).isEqualTo(2);
    }

    @Test
    public void aWriterOfADroppedTableIsRefused() {
        Table old = create();
        append(old);
        session(store).dropTable(location);
        Table next = create();
        assertThatThrownBy(() -> append(old)).isInstanceOf(NotFoundException.class);
        assertThat(append(next).version()).isEqualTo(2);
    }
}
