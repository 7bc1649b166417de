package dev.sarissa;

import static dev.sarissa.testing.Longs.byId;
import static dev.sarissa.testing.Longs.expected;
import static dev.sarissa.testing.TableFixture.SMALL_FRAGMENTS;
import static dev.sarissa.testing.TableFixture.compact;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.storage.Faults;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CleanupTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private Table tableWithGarbage() {
        Table table = fixture.create(40);
        table.publish(fixture.stageTenTimesX(table, "a"));
        compact(table, 100);
        return table;
    }

    @Test
    void freesExactlyWhatItsDryRunReports() {
        Table table = tableWithGarbage();
        Map<String, Long> sizes = fixture.paths("").stream()
                .collect(Collectors.toMap(
                        path -> path, path -> fixture.store.size(path).orElseThrow()));
        CleanupReport dryRun = table.cleanupDryRun(Duration.ZERO);
        assertThat(fixture.paths("")).containsExactlyInAnyOrderElementsOf(sizes.keySet());

        assertThat(table.cleanup(Duration.ZERO)).isEqualTo(dryRun);
        fixture.paths("").forEach(sizes::remove);
        assertThat(dryRun)
                .isEqualTo(new CleanupReport(
                        3,
                        2,
                        sizes.size(),
                        sizes.values().stream().mapToLong(size -> size).sum(),
                        List.of()));
        assertThat(fixture.paths(".lance")).hasSize(1);
        assertThat(byId(fixture.open().latest(), "a")).isEqualTo(expected(40, id -> 10 * id));
        assertThat(table.latest().columnTree("a").entries()).as("dead entries").isZero();
        assertThatThrownBy(() -> table.version(2))
                .isInstanceOf(NotFoundException.class)
                .hasMessageContaining("expired");
    }

    @Test
    void keepsTheVersionThatWasCurrentAtTheCutoff() {
        Table table = fixture.create(4);
        table.append(fixture.rows(4, 4));
        fixture.advance(Duration.ofDays(10));
        table.append(fixture.rows(8, 4));
        assertThat(table.cleanup(Duration.ofDays(7)).oldestVersion()).isEqualTo(2);
        assertThat(table.history().map(Version::number)).endsWith(4L, 3L, 2L);
        assertThat(table.cleanup(Duration.ofDays(70)).oldestVersion())
                .as("the floor never goes back")
                .isEqualTo(2);
    }

    @Test
    void aTagKeepsItsVersionForReadingAndRestoring() {
        Table table = tableWithGarbage();
        table.tag("filled", 2);
        table.overwrite(fixture.rows(0, 1), SMALL_FRAGMENTS);
        table.dropColumn("a");
        table.cleanup(Duration.ZERO);
        assertThat(byId(fixture.open().tagged("filled"), "a")).isEqualTo(expected(40, id -> 10 * id));
        assertThatThrownBy(() -> table.tag("filled", 7)).hasMessageContaining("already names version 2");
        assertThatThrownBy(() -> table.restore(3)).isInstanceOf(NotFoundException.class);

        table.restore(2);
        assertThat(table.tags()).isEqualTo(Map.of("filled", 2L));
        table.deleteTag("filled");
        table.cleanup(Duration.ZERO);
        assertThat(byId(fixture.open().latest(), "a")).isEqualTo(expected(40, id -> 10 * id));
        assertThatThrownBy(() -> table.tagged("filled")).isInstanceOf(NotFoundException.class);
        table.append(fixture.rows(40, 1));
        assertThat(table.latest().fragments().mapToLong(FragmentInfo::id).max())
                .as("ids never go back")
                .hasValue(12);
    }

    @Test
    void anOpenJobKeepsItsInputsAndEvenItsUnstagedFiles() {
        Table table = fixture.create(8);
        Job job = table.job("a").reads("x").writes(Longs.field("a")).begin();
        List<JobTask> tasks = job.pending().toList();
        JobResult early = tasks.get(0).run(fixture.session(), fixture.function(x -> 10 * x, "a"));
        compact(table, 100);
        fixture.advance(Duration.ofDays(30));
        table.cleanup(Duration.ZERO);

        job.stage(early, tasks.get(1).run(fixture.session(), fixture.function(x -> 10 * x, "a")));
        table.publish(job);
        assertThat(byId(fixture.open().latest(), "a")).isEqualTo(expected(8, id -> 10 * id));
    }

    @Test
    void anotherWriteIsKeptWithinTheAgeAndRefusedBeyondIt() {
        Table table = fixture.create(4);
        List<NewFragment> old = table.writer(SMALL_FRAGMENTS).write(fixture.session(), fixture.rows(100, 4));
        fixture.advance(Duration.ofDays(8));
        List<NewFragment> recent = table.writer(SMALL_FRAGMENTS).write(fixture.session(), fixture.rows(4, 4));
        table.cleanup(Duration.ofDays(7));
        assertThatThrownBy(() -> table.append(old))
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("cutoff");
        table.append(recent);
        assertThat(byId(table.latest(), "x")).isEqualTo(expected(8, id -> id));
    }

    @Test
    void aCommitThatCleanupOvertakesWhileItValidatesIsAConflictRatherThanDamage() {
        Table table = fixture.create(8, TableOptions.defaults());
        AtomicInteger reads = new AtomicInteger();
        Compaction compaction = fixture.open((call, path) -> {
                    if (call != Faults.Operation.READ || !path.contains("/objects/")) {
                        return Faults.Fault.NONE;
                    }
                    // The first two drafts fail, so that the third, on a root just read, meets the cleanup.
                    if (reads.incrementAndGet() == 3) {
                        table.cleanup(Duration.ZERO);
                    }
                    return reads.get() < 3 ? Faults.Fault.FAIL : Faults.Fault.NONE;
                })
                .compaction(CompactionOptions.defaults());
        List<Compaction.Result> results =
                compaction.plan().map(task -> task.execute(fixture.session())).toList();
        assertThatThrownBy(() -> compaction.commit(results))
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("cutoff");
    }

    @Test
    void canBeKilledAtAnyCall() {
        Table table = tableWithGarbage();
        for (int calls = 1; ; calls++) {
            AtomicInteger left = new AtomicInteger(calls);
            try {
                fixture.open((call, path) -> left.getAndDecrement() > 0 ? Faults.Fault.NONE : Faults.Fault.FAIL)
                        .cleanup(Duration.ZERO);
                break;
            } catch (StorageException | CommitUnknownException e) {
                assertThat(table.verify().problems()).isEmpty();
            }
        }
        assertThat(fixture.paths(".lance")).hasSize(1);
        assertThat(byId(fixture.open().latest(), "a")).isEqualTo(expected(40, id -> 10 * id));
    }

    @Test
    void deletesNoDataWhenItCannotReadTheMetadata() {
        Table table = fixture.create(400);
        List<String> data = fixture.paths(".lance");
        fixture.paths("/objects/").forEach(path -> fixture.store.put(path, new byte[3]));
        assertThatThrownBy(() -> fixture.open().cleanup(Duration.ZERO)).isInstanceOf(CorruptTableException.class);
        assertThat(fixture.paths(".lance")).isEqualTo(data);
        assertThat(table.verify().isSound()).isFalse();
    }

    @Test
    void readsEachSharedNodeOnce() {
        Table table = fixture.create(2000);
        IntStream.range(0, 200).forEach(i -> table.delete("_rowaddr = " + ((long) i * 2 << 32)));
        Map<String, Integer> reads = new HashMap<>();
        fixture.open((call, path) -> {
                    if (call == Faults.Operation.READ && path.contains("/objects/")) {
                        reads.merge(path, 1, Integer::sum);
                    }
                    return Faults.Fault.NONE;
                })
                .cleanup(Duration.ofDays(1));
        assertThat(reads).hasSizeGreaterThan(100);
        assertThat(reads.values()).containsOnly(1);
    }

    @Test
    void aTagKeepsNoDeadEntriesAndStillServesAsABase() {
        Table table = fixture.create(8);
        table.tag("first", 1);
        long address = Longs.byId(table.latest(), Scan.ROW_ADDRESS).get(5L);
        fixture.set(table, "x", -1, "id = 2");
        table.delete("id = 3");
        List<Long> sizes = new ArrayList<>();
        for (int round = 0; round < 40; round++) {
            table.append(fixture.rows(8 + round, 1));
            table.publish(fixture.stageTenTimesX(table, "y"));
            TableFixture.compact(table, 1000);
            fixture.advance(Duration.ofDays(1));
            table.cleanup(Duration.ZERO);
            sizes.add(fixture.paths("_sarissa").stream()
                    .mapToLong(path -> fixture.store.size(path).orElseThrow())
                    .sum());
        }
        assertThat(Collections.max(sizes.subList(28, 40))).isLessThan(Collections.max(sizes.subList(10, 22)) * 5 / 4);

        assertThat(table.rowMap(1).translate(new long[] {address, 3}))
                .containsExactly(Longs.byId(table.latest(), Scan.ROW_ADDRESS).get(5L), RowMap.DELETED);
        assertThat(table.changes(1).summary().columnsWritten()).containsExactly("x");
        table.restore(1, List.of("x"));
        assertThat(Longs.byId(table.latest(), "x")).isEqualTo(Longs.expected(48, id -> id, 3));
    }

    @Test
    void oneCommitFromAClockThatIsAMonthAheadStopsNoCleanup() {
        Table table = fixture.create(4);
        fixture.advance(Duration.ofDays(30));
        table.append(fixture.rows(4, 1));
        fixture.advance(Duration.ofDays(-30));
        for (int day = 0; day < 10; day++) {
            table.append(fixture.rows(5 + day, 1));
            fixture.advance(Duration.ofDays(1));
        }
        Instant third = table.version(3).time();
        assertThat(Duration.between(table.version(1).time(), third)).isLessThan(Duration.ofMinutes(1));
        assertThat(table.asOf(third.plus(Duration.ofHours(25))).version()).isEqualTo(4);
        assertThat(table.cleanup(Duration.ofDays(7)).oldestVersion()).isEqualTo(6);
    }

    @Test
    void aCommitFromAClockThatIsAMonthBehindExpiresNothingEarly() {
        Table table = fixture.create(4);
        table.append(fixture.rows(4, 1));
        fixture.advance(Duration.ofDays(-30));
        table.append(fixture.rows(5, 1));
        fixture.advance(Duration.ofDays(30));
        assertThat(table.cleanup(Duration.ofDays(7)).oldestVersion()).isEqualTo(1);
    }

    @Test
    void aSlowClockAfterAFastOneExpiresNothingEarly() {
        Table table = fixture.create(4);
        for (Duration skew : List.of(Duration.ofHours(1), Duration.ofDays(-30))) {
            fixture.advance(skew);
            table.append(fixture.rows(4, 1));
            fixture.advance(skew.negated());
        }
        assertThat(table.cleanup(Duration.ofDays(7)).oldestVersion()).isEqualTo(1);
        assertThat(table.cleanup(Duration.ZERO).oldestVersion()).isEqualTo(4);
    }

    @Test
    void aReaderWithASlowClockFindsVersionsByTheirTimes() {
        Table table = fixture.create(4);
        IntStream.range(0, 9).forEach(i -> table.append(fixture.rows(4 + i, 1)));
        fixture.advance(Duration.ofMinutes(-5));
        for (long version = 1; version <= 10; version++) {
            assertThat(table.asOf(table.version(version).time()).version()).isEqualTo(version);
        }
    }
}
