package dev.sarissa;

import static dev.sarissa.testing.Longs.byId;
import static dev.sarissa.testing.Longs.field;
import static dev.sarissa.testing.TableFixture.LOCATION;
import static dev.sarissa.testing.TableFixture.SMALL_FRAGMENTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.storage.Faults;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every ordered pair of changes that both read version 3 and meet in the same cells, as docs/format.md lists them. */
class ChangePairsTest {
    /** Each row is the change that lands first. Y: the second lands too. C: it is a conflict. */
    private static final String OUTCOMES = """
                    APPEND DELETE UPDATE PUBLISH COMPACT ADD RENAME DROP OVERWRITE RESTORE TAG CLEANUP
            APPEND    Y      Y      Y      Y       Y      Y    Y     Y      Y         Y     Y    Y
            DELETE    Y      Y      Y      Y       Y      Y    Y     Y      Y         Y     Y    Y
            UPDATE    Y      C      C      Y       Y      Y    Y     Y      Y         Y     Y    Y
            PUBLISH   Y      C      C      C       Y      Y    Y     Y      Y         Y     Y    Y
            COMPACT   Y      Y      Y      Y       Y      Y    Y     Y      Y         Y     Y    Y
            ADD       Y      Y      Y      Y       Y      C    Y     Y      Y         Y     Y    Y
            RENAME    Y      Y      Y      Y       Y      Y    C     C      Y         Y     Y    Y
            DROP      Y      C      C      C       Y      Y    C     C      Y         Y     Y    Y
            OVERWRITE C      C      C      Y       C      Y    C     C      C         Y     Y    Y
            RESTORE   C      C      C      Y       C      Y    C     C      C         Y     Y    Y
            TAG       Y      Y      Y      Y       Y      Y    Y     Y      Y         Y     Y    Y
            CLEANUP   Y      Y      Y      Y       Y      Y    Y     Y      Y         Y     Y    Y
            """;

    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    enum Kind {
        APPEND,
        DELETE,
        UPDATE,
        PUBLISH,
        COMPACT,
        ADD,
        RENAME,
        DROP,
        OVERWRITE,
        RESTORE,
        TAG,
        CLEANUP
    }

    /** What the table should hold: x by id, under its current name, or under none once it is dropped. */
    private final SortedMap<Long, Long> model = Longs.expected(8, id -> id);

    private String name = "x";

    static Stream<Arguments> pairs() {
        List<String[]> rows =
                OUTCOMES.lines().skip(1).map(line -> line.trim().split(" +")).toList();
        return Stream.of(Kind.values())
                .flatMap(first -> Stream.of(Kind.values())
                        .map(second -> Arguments.of(
                                first, second, rows.get(first.ordinal())[second.ordinal() + 1].equals("Y"))));
    }

    @ParameterizedTest
    @MethodSource("pairs")
    void theSecondIsRebasedOrRefusedAndUndoesNothing(Kind first, Kind second, boolean lands) {
        Table rival = fixture.create(8);
        rival.addColumn(field("spare"));
        rival.addColumn(field("unused"));
        AtomicBoolean raced = new AtomicBoolean();
        Table table = fixture.open((call, path) -> {
            if (call == Faults.Operation.PUT_IF_ABSENT && path.contains("/versions/") && !raced.getAndSet(true)) {
                run(first, rival, 100);
                apply(first, 100, null);
            }
            return Faults.Fault.NONE;
        });
        if (lands) {
            run(second, table, 200);
            apply(second, 200, first);
        } else {
            assertThatThrownBy(() -> run(second, table, 200)).isInstanceOf(ConflictException.class);
        }

        assertThat(raced).isTrue();
        Snapshot latest = fixture.session().open(LOCATION).latest();
        if (name == null) {
            assertThat(latest.schema().getFields()).extracting(Field::getName).doesNotContain("x", "y");
            assertThat(Longs.values(latest.scan().select("id"))).containsExactlyInAnyOrderElementsOf(model.keySet());
        } else {
            assertThat(byId(latest, name)).isEqualTo(model);
        }
        assertThat(rival.verify().problems()).isEmpty();
    }

    private void run(Kind kind, Table table, long value) {
        switch (kind) {
            case APPEND -> table.append(fixture.rows(value, 1));
            case DELETE -> table.delete("x = 1");
            case UPDATE -> fixture.set(table, "x", value, "id IN (1, 2)");
            case PUBLISH -> {
                Job job = table.job("job-" + value)
                        .reads("id")
                        .writes("x")
                        .recompute()
                        .begin();
                job.run(fixture.function(id -> id - value, "x"));
                table.publish(job);
            }
            case COMPACT -> TableFixture.compact(table, 100);
            case ADD -> table.addColumn(field("added"));
            case RENAME -> table.renameColumn("x", "y");
            case DROP -> table.dropColumn("x");
            case OVERWRITE -> table.overwrite(fixture.rows(value, 1), SMALL_FRAGMENTS);
            case RESTORE -> table.restore(2);
            case TAG -> table.tag("tag-" + value, 1);
            case CLEANUP -> table.cleanup(Duration.ofDays(1));
        }
    }

    private void apply(Kind kind, long value, Kind after) {
        switch (kind) {
            case APPEND -> model.put(value, value);
            case DELETE -> model.remove(1L);
            case UPDATE -> model.replaceAll((id, x) -> id == 1 || id == 2 ? value : x);
            case PUBLISH ->
                model.replaceAll((id, x) -> id >= 8 || (after == Kind.UPDATE && (id == 1 || id == 2)) ? x : id - value);
            case RENAME -> name = "y";
            case DROP -> name = null;
            case OVERWRITE -> {
                model.clear();
                model.put(value, value);
            }
            case RESTORE -> {
                name = "x";
                model.clear();
                model.putAll(Longs.expected(8, id -> id));
            }
            case COMPACT, ADD, TAG, CLEANUP -> {}
        }
    }
}
