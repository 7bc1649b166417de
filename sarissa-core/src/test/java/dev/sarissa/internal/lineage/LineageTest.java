package dev.sarissa.internal.lineage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.CompactionOptions;
import dev.sarissa.Scan;
import dev.sarissa.Table;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

class LineageTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private static RootContent latest(Table table) {
        return ((EngineTable) table).context().latest();
    }

    /** Deletes some rows, and compacts to a random size, so that fragments are split and merged again. */
    private static void churn(Table table, Random random) {
        table.delete("id IN (%d, %d, %d)".formatted(random.nextInt(60), random.nextInt(60), random.nextInt(60)));
        table.compaction(CompactionOptions.defaults()
                        .withTargetRows(2 + random.nextInt(40))
                        .withMinDeletedShare(0.01))
                .run();
    }

    /** The address of each row, by the id that is also its row in the imagined file. */
    private static void note(Placement placement, Map<Long, Long> addresses) {
        IntIterator ids = placement.fileRows().getIntIterator();
        for (int offset : placement.rows()) {
            assertThat(addresses.put((long) ids.next(), Fragment.address(placement.fragmentId(), offset)))
                    .isNull();
        }
    }

    private static Placement born(long fragmentId) {
        int rows = TableFixture.FRAGMENT_ROWS;
        return Placement.of(fragmentId, RoaringBitmap.bitmapOfRange(0, rows), (int) fragmentId * rows);
    }

    private record Placements(List<Placement> all) implements Cargo<Placements> {
        @Override
        public Placements forward(Hop hop) {
            return new Placements(all.stream()
                    .flatMap(placement -> Stream.ofNullable(placement.forward(hop)))
                    .toList());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void bothDirectionsFindEveryRowAndStopOnceAtEachFragment(int seed) {
        Random random = new Random(seed);
        Table table = fixture.create(60);
        IntStream.range(0, 6).forEach(round -> churn(table, random));
        RootContent content = latest(table);
        Map<Long, Long> expected = Longs.byId(table.latest(), Scan.ROW_ADDRESS);

        Map<Long, Long> followed = new TreeMap<>();
        List<Long> stops = new ArrayList<>();
        Lineage.follow(
                content,
                LongStream.range(0, 15).mapToObj(id -> new Entry<>(id, born(id))),
                new Lineage.Follower<Placement>() {
                    @Override
                    public List<Placement> pass(long fragmentId, List<Placement> cargo) {
                        stops.add(fragmentId);
                        return cargo;
                    }

                    @Override
                    public void arrive(long fragmentId, Fragment fragment, List<Placement> cargo) {
                        stops.add(fragmentId);
                        cargo.forEach(
                                rows -> note(rows.without(content.storage().load(fragment.deleted())), followed));
                    }
                });
        assertThat(followed).isEqualTo(expected);
        assertThat(stops).isSorted().doesNotHaveDuplicates().hasSizeGreaterThan(15);

        Map<Long, Long> gathered = new TreeMap<>();
        content.fragmentsFrom(0).forEach(live -> {
            stops.clear();
            Placements found = Lineage.gather(content, live.key(), 0, (id, inherited) -> {
                stops.add(id);
                return new Placements(
                        id < 15
                                ? List.of(born(id))
                                : inherited.stream()
                                        .flatMap(source -> source.all().stream())
                                        .toList());
            });
            assertThat(stops).isSorted().doesNotHaveDuplicates().endsWith(live.key());
            RoaringBitmap deleted = content.storage().load(live.value().deleted());
            found.all().forEach(rows -> note(rows.without(deleted), gathered));
        });
        assertThat(gathered).isEqualTo(expected);
    }

    @Test
    void aHistoryServesReadersWhoSawDifferentAmountsInAnyOrder() {
        Table table = fixture.create(4);
        IntStream.range(0, 4).forEach(id -> fixture.set(table, "x", -1, "id = " + id));
        table.compaction(CompactionOptions.defaults().withFoldColumns(List.of("x")))
                .run();
        RootContent content = latest(table);
        CellHistory history =
                new CellHistory(content, content.schema().require("x").id(), 0);

        for (long seen : new long[] {2, 3, 1, 4, 0}) {
            assertThat(history.changesSince(new CellHistory.Seen(0, seen), RoaringBitmap.bitmapOfRange(0, 4)))
                    .extracting(change -> change.patch().stamp())
                    .containsExactlyElementsOf(
                            LongStream.rangeClosed(seen + 1, 4).boxed().toList());
        }
    }
}
