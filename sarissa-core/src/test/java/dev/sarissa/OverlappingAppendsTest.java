package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.storage.Faults;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.work.NewTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A written fragment is appended at most once, whichever sets and keys it is given in. */
class OverlappingAppendsTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private final Table table = fixture.create(0, TableOptions.defaults());

    private List<NewFragment> write(int count) {
        return table.writer(WriteOptions.defaults().withRowsPerFragment(1))
                .write(fixture.session(), fixture.rows(0, count));
    }

    private static void assertRefused(Table table, List<NewFragment> fragments) {
        assertThatThrownBy(() -> table.append(fragments))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("appended before");
    }

    @Test
    void aSetThatOverlapsACommittedOneIsRefusedWhole() {
        List<NewFragment> fragments = write(6);
        table.append(fragments.subList(0, 1));
        table.append(fragments.subList(2, 4));
        table.withKey("first").append(fragments.subList(5, 6));

        assertRefused(table, fragments.subList(0, 2));
        assertRefused(table, fragments.subList(3, 5));
        assertRefused(table, fragments.subList(2, 3));
        assertRefused(table, fragments.subList(5, 6));
        assertRefused(table.withKey("second"), fragments.subList(2, 4));
        assertThat(table.append(fragments.subList(0, 1)).repeated()).isTrue();
        assertThat(table.append(fragments.subList(2, 4)).repeated()).isTrue();

        table.append(List.of(fragments.get(1), fragments.get(4)));
        assertThat(Longs.values(table.latest().scan().select("id"))).containsExactlyInAnyOrder(0L, 1L, 2L, 3L, 4L, 5L);
    }

    @Test
    void aClaimOutlastsItsFragmentAndGoesOnceTheCutoffRefusesTheFile() {
        List<NewFragment> fragments = write(3);
        table.append(fragments.subList(0, 2));
        TableFixture.compact(table, 100);
        fixture.advance(Duration.ofDays(10));
        table.cleanup(Duration.ofDays(30));
        assertRefused(table, fragments.subList(1, 3));

        table.cleanup(Duration.ofDays(1));
        assertThatThrownBy(() -> table.append(fragments.subList(1, 3))).isInstanceOf(ConflictException.class);
        assertThat(((EngineTable) table)
                        .context()
                        .log()
                        .latest()
                        .state()
                        .keys()
                        .scan()
                        .flatMap(entry -> entry.value().stream()))
                .noneMatch(record -> record.claimsFileFrom(0));
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void theFragmentsOfANewTableAreClaimed() {
        Session session = fixture.session();
        session.dropTable(TableFixture.LOCATION);
        NewTable made = session.prepareTable(TableFixture.LOCATION, Longs.schema("id", "x"), TableOptions.defaults());
        List<NewFragment> fragments = made.writer(TableFixture.SMALL_FRAGMENTS).write(session, fixture.rows(0, 8));
        made.commit(fragments);

        assertRefused(fixture.open(), fragments);
        assertRefused(fixture.open(), fragments.subList(1, 2));
    }

    /** The large set lands with ids that it has reserved, so nothing but its claim shows that the lone fragment has a rival. */
    @Test
    void aLoneFragmentIsCheckedAgainstALargeSetThatOvertakesIt() {
        List<NewFragment> fragments = write(1100);
        CompletableFuture<Void> loneIsDrafted = new CompletableFuture<>();
        CompletableFuture<Void> setHasLanded = new CompletableFuture<>();
        Table lone = fixture.open((call, path) -> {
            if (call == Faults.Operation.PUT_IF_ABSENT && loneIsDrafted.complete(null)) {
                setHasLanded.orTimeout(1, TimeUnit.MINUTES).join();
            }
            return Faults.Fault.NONE;
        });
        List<CompletableFuture<Void>> refused = new ArrayList<>();
        Table raced = racedAfterItsReservation(() -> {
            refused.add(CompletableFuture.runAsync(() -> assertRefused(lone, fragments.subList(7, 8))));
            loneIsDrafted.orTimeout(1, TimeUnit.MINUTES).join();
        });

        raced.append(fragments);
        setHasLanded.complete(null);

        refused.get(0).join();
        assertThat(table.latest().rowCount()).isEqualTo(1101);
    }

    /** It loses its first root, reserves ids with the second, and is then moved past the rival of its third. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLargeSetIsCheckedAgainstItsRivals(boolean overlaps) {
        List<NewFragment> fragments = write(1101);
        Table raced = racedAfterItsReservation(() -> {
            table.withKey("rival").append(List.of(fragments.get(overlaps ? 7 : 1100)));
        });
        if (overlaps) {
            assertRefused(raced, fragments.subList(0, 1100));
        } else {
            raced.append(fragments.subList(0, 1100));
            assertRefused(table, fragments.subList(7, 8));
            assertRefused(table, fragments.subList(1100, 1101));
        }
        assertThat(table.latest().rowCount()).isEqualTo(overlaps ? 2 : 1102);
    }

    /** A large append through it loses its first put, reserves its ids with the second, and meets the rival just before the third. */
    private Table racedAfterItsReservation(Runnable rival) {
        AtomicInteger puts = new AtomicInteger();
        return fixture.open((call, path) -> {
            int put =
                    call == Faults.Operation.PUT_IF_ABSENT && path.contains("/versions/") ? puts.incrementAndGet() : 0;
            if (put == 1) {
                table.appendEmpty(1, WriteOptions.defaults());
            } else if (put == 3) {
                rival.run();
            }
            return Faults.Fault.NONE;
        });
    }
}
