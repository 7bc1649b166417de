package dev.sarissa;

import static dev.sarissa.testing.Longs.byId;
import static dev.sarissa.testing.Longs.expected;
import static dev.sarissa.testing.TableFixture.LOCATION;
import static dev.sarissa.testing.TableFixture.SMALL_FRAGMENTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.metadata.FormatFeatures;
import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.storage.Faults;
import dev.sarissa.internal.storage.Faults.Fault;
import dev.sarissa.internal.storage.FaultyStore;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CommitTest {
    private static final WriteOptions ONE_ROW = WriteOptions.defaults().withRowsPerFragment(1);

    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    /** Asks {@code fault} about each attempt to put a root, by its number from 1. */
    private static Faults onRootPut(IntFunction<Fault> fault) {
        AtomicInteger puts = new AtomicInteger();
        return (call, path) -> call == Faults.Operation.PUT_IF_ABSENT && path.contains("/versions/")
                ? fault.apply(puts.incrementAndGet())
                : Fault.NONE;
    }

    /** Lets another writer in just before each of the first puts of a root. */
    private static Faults racedBy(int races, Runnable rival) {
        return onRootPut(put -> {
            if (put <= races) {
                rival.run();
            }
            return Fault.NONE;
        });
    }

    private static List<String> operations(Table table) {
        return table.history()
                .flatMap(version -> version.changes().stream())
                .map(Version.Change::operation)
                .toList();
    }

    @Test
    void changesThatQueueBehindAPutShareAVersionAndFailAlone() throws Exception {
        fixture.create(4);
        CountDownLatch inFlight = new CountDownLatch(1);
        Semaphore proceed = new Semaphore(0);
        Table table = fixture.open(racedBy(1, () -> {
            inFlight.countDown();
            proceed.acquireUninterruptibly();
        }));
        List<FutureTask<Commit>> calls = new ArrayList<>();
        for (String column : List.of("a", "b", "c", "b", "d")) {
            calls.add(new FutureTask<>(() -> table.addColumn(Longs.field(column))));
            Thread caller = new Thread(calls.get(calls.size() - 1));
            caller.start();
            inFlight.await();
            while (caller.getState() != Thread.State.WAITING) {
                Thread.yield();
            }
        }
        proceed.release();

        assertThat(calls.get(0).get().version()).isEqualTo(2);
        assertThat(List.of(calls.get(1).get(), calls.get(2).get(), calls.get(4).get()))
                .allMatch(commit -> commit.version() == 3);
        assertThatThrownBy(calls.get(3)::get).hasCauseInstanceOf(ConflictException.class);
        assertThat(table.history().findFirst().orElseThrow().changes())
                .extracting(Version.Change::detail)
                .containsExactly("b", "c", "d");
    }

    @Test
    void theLastEpochOfAStreamOutlivesItsKey() {
        Table table = fixture.create(4);
        String stream = "spark:00000000-0000-0000-0000-000000000001:";
        table.withKey(stream + 0).append(fixture.rows(4, 1));
        Commit last = table.withKey(stream + 1).append(fixture.rows(5, 2));
        table.withKey("spark:00000000-0000-0000-0000-000000000002:7").append(fixture.rows(7, 1));
        expireKeys(table);

        assertThat(fixture.open().withKey(stream + 1).append(fixture.rows(5, 2)))
                .isEqualTo(new Commit(last.version(), 2, 0, true));
        assertThatThrownBy(() -> table.withKey(stream + 0).append(fixture.rows(4, 1)))
                .hasMessageContaining("has already written epoch 1");

        long before = table.latest().version();
        assertThat(table.withKey(stream + 2).append(fixture.rows(8, 1)).repeated())
                .isFalse();
        table.restore(before);
        expireKeys(table);

        assertThatThrownBy(() -> table.withKey(stream + 2).append(fixture.rows(8, 1)))
                .hasMessageContaining("a restore has undone");
        assertThat(table.latest().rowCount()).isEqualTo(8);
        assertThat(table.verify().problems()).isEmpty();
    }

    private void expireKeys(Table table) {
        fixture.advance(Duration.ofDays(8));
        table.cleanup(Duration.ZERO);
    }

    @Test
    void aRepeatedKeyChangesNothingFromAnyProcess() {
        Table table = fixture.create(4);
        Commit first = table.withKey("load-1").append(fixture.rows(4, 4));
        IntStream.range(0, 100).forEach(i -> table.withKey("filler-" + i).appendEmpty(0, ONE_ROW));
        table.cleanup(Duration.ZERO);
        List<String> files = fixture.paths("");

        assertThat(fixture.open().withKey("load-1").append(fixture.rows(4, 4)))
                .isEqualTo(new Commit(first.version(), first.rows(), 0, true));
        assertThat(fixture.paths("")).isEqualTo(files);
        assertThatThrownBy(() -> table.withKey("load-1").dropColumn("x"))
                .hasMessageContaining("belongs to the append in version 2");

        fixture.advance(Duration.ofDays(8));
        table.cleanup(Duration.ZERO);
        assertThat(table.withKey("load-1").append(fixture.rows(8, 4)).version()).isGreaterThan(100);
    }

    @Test
    void twoProcessesThatRaceWithOneKeyApplyItOnce() {
        Table rival = fixture.create(4);
        Table table = fixture.open(racedBy(1, () -> rival.withKey("k").append(fixture.rows(4, 4))));
        assertThat(table.withKey("k").append(fixture.rows(4, 4))).isEqualTo(new Commit(2, 4, 0, true));
        assertThat(byId(table.latest(), "x")).isEqualTo(expected(8, id -> id));
    }

    @Test
    void aCommitWhoseReplyWasLostIsRecognisedAsOurs() {
        Table rival = fixture.create(4);
        Table table = fixture.open(onRootPut(put -> {
            if (put == 2) {
                rival.append(fixture.rows(8, 4));
            }
            return put == 1 ? Fault.LOST_REPLY : Fault.NONE;
        }));
        assertThat(table.append(fixture.rows(4, 4))).isEqualTo(new Commit(2, 4));
        assertThat(byId(table.latest(), "x")).isEqualTo(expected(12, id -> id));
    }

    @Test
    void aPutThatHasNotLandedYetIsUnknownAndItsKeySettlesIt() {
        fixture.create(4);
        FaultyStore store = new FaultyStore(fixture.store, onRootPut(put -> put == 1 ? Fault.LATE : Fault.FAIL));
        Table table = fixture.session(store).open(LOCATION);
        CommitUnknownException unknown = org.junit.jupiter.api.Assertions.assertThrows(
                CommitUnknownException.class, () -> table.append(fixture.rows(4, 4)));
        assertThat(table.latest().version()).isEqualTo(1);

        assertThat(store.deliverLate()).isTrue();
        assertThat(fixture.open().withKey(unknown.key()).append(fixture.rows(4, 4)))
                .isEqualTo(new Commit(2, 4, 0, true));
        assertThat(byId(table.latest(), "x")).isEqualTo(expected(8, id -> id));
    }

    @Test
    void aWriterThatRefillsACleanedNumberLandsOnTheLatestVersion() {
        Table rival = fixture.create(4);
        Table stalled = fixture.open(racedBy(1, () -> {
            rival.append(fixture.rows(4, 4));
            rival.append(fixture.rows(8, 4));
            rival.cleanup(Duration.ZERO);
        }));
        assertThat(stalled.addColumn(Longs.field("a")).version()).isEqualTo(5);
        assertThat(byId(fixture.open().latest(), "a")).isEqualTo(expected(12, id -> null));
    }

    @Test
    void aReaderWhoseVersionWasCleanedStillFindsTheLatest() {
        Table table = fixture.create(4);
        Table idle = fixture.open();
        idle.latest();
        table.tag("first", 1);
        table.append(fixture.rows(4, 4));
        table.cleanup(Duration.ZERO);
        assertThat(idle.latest().rowCount()).isEqualTo(8);
    }

    @Test
    void aWriterOfADroppedTableCannotReachItsSuccessor() {
        Table old = fixture.create(4);
        List<NewFragment> fragments = old.writer(SMALL_FRAGMENTS).write(fixture.session(), fixture.rows(4, 4));
        fixture.session().dropTable(LOCATION);
        Table successor = fixture.create(2);

        assertThatThrownBy(() -> old.append(fragments))
                .isInstanceOf(NotFoundException.class)
                .hasMessageContaining("dropped");
        assertThatThrownBy(() -> successor.append(fragments)).hasMessageContaining("another table");
        assertThat(fixture.open().latest().version()).isEqualTo(1);
    }

    @Test
    void aTableWhoseIdentityIsDamagedOrLostCanBeDropped() {
        fixture.create(4);
        fixture.store.put(Layout.IDENTITY, new byte[] {1});
        fixture.session().dropTable(LOCATION);
        assertThat(fixture.paths("")).isEmpty();

        fixture.create(4);
        fixture.store.delete(List.of(Layout.IDENTITY));
        fixture.session().dropTable(LOCATION);
        assertThat(fixture.paths("")).isEmpty();
    }

    @Test
    void aLargeAppendReservesItsIdsOnceAndReusesItsNodes() {
        Table rival = fixture.create(4, TableOptions.defaults().withMaxNodeBytes(1024));
        AtomicInteger nodeWrites = new AtomicInteger();
        Faults races = onRootPut(put -> {
            if (put != 2 && put < 6) {
                rival.appendEmpty(1, ONE_ROW);
            }
            return Fault.NONE;
        });
        Table table = fixture.open((call, path) -> {
            nodeWrites.addAndGet(call == Faults.Operation.PUT && path.contains("/objects/") ? 1 : 0);
            return races.choose(call, path);
        });
        table.appendEmpty(20_000, ONE_ROW);

        assertThat(operations(table)).containsOnlyOnce("reserve");
        assertThat(table.latest().fragments().map(FragmentInfo::id).distinct().count())
                .isEqualTo(20_005);
        long nodes = table.latest().fragmentTree().levels().stream()
                .mapToLong(TreeReport.Level::nodes)
                .sum();
        assertThat(nodeWrites.get())
                .as("written before and after reserving, in five attempts")
                .isLessThan((int) (nodes * 5 / 2));
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void aPublishThatLosesARaceWritesItsManifestOnce() {
        Table rival = fixture.create(8, TableOptions.defaults());
        fixture.stageTenTimesX(rival, "a");
        AtomicInteger nodeWrites = new AtomicInteger();
        Faults races = racedBy(2, () -> rival.appendEmpty(1, ONE_ROW));
        Table table = fixture.open((call, path) -> {
            nodeWrites.addAndGet(call == Faults.Operation.PUT && path.contains("/objects/") ? 1 : 0);
            return races.choose(call, path);
        });
        assertThat(table.publish(table.openJob("a"))).isEqualTo(new Commit(4, 8));
        assertThat(nodeWrites).hasValue(1);
    }

    @Test
    void aStarvedWriterLeavesAMarkThatOthersWaitFor() {
        Table rival = fixture.create(4);
        List<List<String>> marks = new ArrayList<>();
        Table starved = fixture.open(onRootPut(put -> {
            marks.add(fixture.paths("/turn-"));
            if (put <= 2) {
                rival.appendEmpty(1, ONE_ROW);
            }
            return Fault.NONE;
        }));
        starved.addColumn(Longs.field("a"));
        assertThat(marks).extracting(List::size).containsExactly(0, 0, 1);
        assertThat(fixture.paths("/turn-")).isEmpty();

        fixture.store.put(marks.get(2).get(0), new byte[0]);
        Instant before = rival.latest().time();
        rival.appendEmpty(1, ONE_ROW);
        assertThat(rival.latest().time()).as("the lease of a dead writer").isAfter(before.plusSeconds(1));
        assertThat(fixture.paths("/turn-")).isEmpty();
    }

    @Test
    void aCommitCostsTheSameOnAHundredTimesTheFragments() {
        Session session = fixture.session();
        Table table = session.createTable(LOCATION, Longs.schema("id", "x"));
        List<Long> bytes = new ArrayList<>();
        for (int fragments : List.of(2_000, 200_000)) {
            table.appendEmpty(fragments, ONE_ROW);
            IoStats before = session.io();
            IntStream.range(0, 500).forEach(i -> table.append(fixture.rows(i, 1)));
            bytes.add(session.io().since(before).bytesWritten() / 500);
        }
        assertThat(bytes.get(1)).isLessThan(2 * bytes.get(0)).isLessThan(12 << 10);

        Session fresh = fixture.session();
        assertThat(fresh.open(LOCATION).latest().rowCount()).isEqualTo(203_000);
        assertThat(fresh.io().reads()).isEqualTo(2);
    }

    @Test
    void findsTheLatestOfAMillionVersionsInAFewRequests() {
        TableContext context = ((EngineTable) fixture.create(4)).context();
        TableStorage storage = context.storage();
        Root first = context.log().latest();
        Table idle = fixture.open();
        idle.latest();
        // Only the directories and the last group are ever listed, so the other roots need not be there.
        LongStream.concat(
                        LongStream.range(0, 1000).map(group -> group * 1000 + 2),
                        LongStream.rangeClosed(1_000_000, 1_000_500))
                .forEach(version -> fixture.store.put(
                        storage.layout().root(version),
                        storage.seal(new Root(version, 0, 0, List.of(), first.features(), first.state()))));
        fixture.store.put(storage.layout().root(3), new byte[0]);

        Session session = fixture.session();
        assertThat(session.open(LOCATION).latest().version()).isEqualTo(1_000_500);
        assertThat(session.io().reads() + session.io().lists()).isEqualTo(5);
        assertThat(idle.latest().version()).isEqualTo(1_000_500);
    }

    @Test
    void unknownFeaturesStopWritersAndCleanupOrReadersToo() {
        TableContext context = ((EngineTable) fixture.create(4)).context();
        TableStorage storage = context.storage();
        State state = context.log().latest().state();
        fixture.store.put(
                storage.layout().root(2),
                storage.seal(new Root(2, 0, 0, List.of(), new FormatFeatures(List.of(), List.of("wormholes")), state)));
        Table table = fixture.open();
        assertThat(table.latest().rowCount()).isEqualTo(4);
        for (Runnable write : List.<Runnable>of(() -> table.dropColumn("x"), () -> table.cleanup(Duration.ZERO))) {
            assertThatThrownBy(write::run)
                    .isInstanceOf(UnsupportedFeatureException.class)
                    .hasMessageContaining("wormholes");
        }
        fixture.store.put(
                storage.layout().root(3),
                storage.seal(
                        new Root(3, 0, 0, List.of(), new FormatFeatures(List.of("time travel"), List.of()), state)));
        assertThatThrownBy(table::latest)
                .isInstanceOf(UnsupportedFeatureException.class)
                .hasMessageContaining("time travel");
    }
}
