package dev.sarissa;

import static dev.sarissa.testing.TableFixture.LOCATION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.fuzz.Fuzz;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.storage.Faults.Fault;
import dev.sarissa.internal.storage.Faults.Operation;
import dev.sarissa.internal.storage.object.Envelope;
import dev.sarissa.internal.storage.object.ObjectKind;
import dev.sarissa.internal.storage.object.RawPayloads;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Writers in the queue, whose changes the holder of the turn lands. */
class SharedCommitTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private final List<byte[]> tickets = new ArrayList<>();
    private String ticketPath;

    /** A writer that finds the queue busy, and runs {@code meanwhile} once its own ticket is there. */
    private Table waiting(Runnable meanwhile) {
        AtomicBoolean ran = new AtomicBoolean();
        fixture.store.put(marks() + "turn-0-0-1", new byte[0]);
        return fixture.open((call, path) -> {
            List<String> own = fixture.paths("-changes");
            if (!own.isEmpty() && !ran.getAndSet(true)) {
                tickets.add(fixture.store.read(own.get(0)).orElseThrow());
                meanwhile.run();
            }
            return Fault.NONE;
        });
    }

    private String marks() {
        return fixture.paths("/floor-").get(0).replaceAll("floor-.*", "");
    }

    /** Another writer gets the turn, with the first ticket behind its own, and appends a row. */
    private Commit holderAppends(long id) {
        fixture.store.delete(fixture.paths("/turn-"));
        fixture.store.put(marks() + "turn-0-0-1", new byte[0]);
        AtomicBoolean queued = new AtomicBoolean();
        return fixture.open((call, path) -> {
                    if (call == Operation.PUT && path.contains("/turn-") && !queued.getAndSet(true)) {
                        fixture.store.put(ticketPath, tickets.get(0));
                    }
                    return Fault.NONE;
                })
                .append(fixture.rows(id, 1));
    }

    /** Moves the waiting ticket to the end of any queue. Its checksum covers its path, so it is sealed anew. */
    private void noteTicket() {
        String path = fixture.paths("-changes").get(0);
        ticketPath = marks() + "turn-999999999999999999-1-1-changes";
        byte[] payload = Envelope.open(LOCATION, path, ObjectKind.TICKET, tickets.get(0), RawPayloads::read);
        tickets.set(0, Envelope.seal(ticketPath, ObjectKind.TICKET, RawPayloads.write(payload)));
    }

    private List<String> operations(Table table) {
        return table.history().findFirst().orElseThrow().changes().stream()
                .map(Version.Change::operation)
                .toList();
    }

    @Test
    void anAppendLandsOnceInTheHoldersVersion() {
        Table table = fixture.create(4);
        Table writer = waiting(() -> {
            noteTicket();
            holderAppends(5);
        });
        assertThat(writer.withKey("k").append(fixture.rows(4, 1))).isEqualTo(new Commit(2, 1));
        assertThat(operations(table)).containsExactly("append", "append");
        holderAppends(6);
        assertThat(operations(table)).containsExactly("append");
        assertThat(Longs.byId(table.latest(), "x")).isEqualTo(Longs.expected(7, id -> id));
        assertThat(fixture.paths("/turn-")).isEmpty();
    }

    @Test
    void fragmentsThatAHolderHasLandedCannotBeAppendedAgain() {
        Table table = fixture.create(4);
        List<NewFragment> fragments =
                table.writer(TableFixture.SMALL_FRAGMENTS).write(fixture.session(), fixture.rows(4, 12));
        waiting(() -> {
                    noteTicket();
                    holderAppends(16);
                })
                .append(fragments.subList(0, 2));
        assertThat(operations(table)).containsExactly("append", "append");
        assertThatThrownBy(() -> table.append(fragments.subList(1, 3))).hasMessageContaining("appended before");
    }

    @Test
    void aChangeKeepsItsAuthorInAnotherWritersVersionAndNoLaterOne() {
        Table table = fixture.create(4);
        EngineTable writer = (EngineTable) waiting(() -> {
            noteTicket();
            holderAppends(5);
        });
        try (Session ann = writer.session().withAuthor("ann")) {
            ann.open(LOCATION).append(fixture.rows(4, 1));
        }
        writer.append(fixture.rows(6, 1));
        assertThat(table.history()
                        .map(version -> version.changes().stream()
                                .map(Version.Change::author)
                                .toList()))
                .containsExactly(List.of(""), List.of("", "ann"), List.of(""));
    }

    @Test
    void aPublishLandsWithTheWorkOfTheJobThatItReads() {
        Table table = fixture.create(8);
        Job first = fixture.stageTenTimesX(table, "y");
        table.job("z").after(first).reads("y").writes(Longs.field("z")).begin().run(fixture.function(y -> y + 1, "z"));
        Table writer = waiting(() -> {
            noteTicket();
            holderAppends(8);
        });
        assertThat(writer.publish(writer.openJob("z"), writer.openJob("y"))).isEqualTo(new Commit(2, 16));
        assertThat(operations(table)).containsExactly("append", "publish");
        assertThat(Longs.byId(table.latest(), "z")).isEqualTo(Longs.expected(9, id -> id < 8 ? 10 * id + 1 : null));
    }

    @Test
    void aBadChangeFailsAloneAndNoLaterHolderLandsIt() {
        Table table = fixture.create(8);
        fixture.stageTenTimesX(table, "y");
        Table writer = waiting(() -> {
            noteTicket();
            fixture.store.delete(fixture.paths("/turn-"));
            table.latest();
            table.addColumn(Longs.field("y"));
            assertThat(holderAppends(8)).isEqualTo(new Commit(3, 1));
        });
        assertThatThrownBy(() -> writer.publish(writer.openJob("y")))
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("another change has made a column 'y'");
        assertThat(operations(table)).containsExactly("withdraw");
        table.dropColumn("y");
        holderAppends(9);
        assertThat(operations(table)).containsExactly("append");
    }

    @Test
    void theChangeOfAWriterThatDiedLongAgoIsDropped() {
        Table table = fixture.create(4);
        List<String> left = new ArrayList<>();
        Table dying = waiting(() -> {
            left.addAll(fixture.paths("-changes"));
            throw new StorageException("The process ends.");
        });
        assertThatThrownBy(() -> dying.append(fixture.rows(4, 1))).isInstanceOf(CommitUnknownException.class);
        fixture.store.put(left.get(0), tickets.get(0));
        fixture.advance(Duration.ofMinutes(5));
        table.append(fixture.rows(4, 1));
        assertThat(table.latest().rowCount()).isEqualTo(5);
        assertThat(fixture.paths("/turn-")).isEmpty();
    }

    @Test
    void aHundredDeadWritersCostAFewLeases() {
        Table table = fixture.create(4);
        Instant before = table.latest().time();
        IntStream.range(0, 100).forEach(i -> fixture.store.put(marks() + "turn-" + i + "-1-1000", new byte[0]));
        table.append(fixture.rows(4, 1));
        assertThat(table.latest().time()).isBefore(before.plusSeconds(10));
    }

    @Test
    void aDamagedTicketIsPassedOver() {
        Table table = fixture.create(8);
        fixture.stageTenTimesX(table, "y");
        Table writer = waiting(this::noteTicket);
        writer.publish(writer.openJob("y"));
        byte[] payload = Envelope.open(LOCATION, ticketPath, ObjectKind.TICKET, tickets.get(0), RawPayloads::read);
        Fuzz.run(200, mutator -> {
            tickets.set(0, Envelope.seal(ticketPath, ObjectKind.TICKET, RawPayloads.write(mutator.edit(payload))));
            assertThat(holderAppends(table.latest().rowCount()).rows()).isEqualTo(1);
        });
    }

    @Test
    void aHolderThatLagsFinishesNoJobEarly() {
        Table table = fixture.create(4);
        AtomicBoolean armed = new AtomicBoolean();
        Table holder = fixture.open((call, path) -> {
            if (call == Operation.PUT && path.contains("/turn-") && armed.getAndSet(false)) {
                fixture.store.put(ticketPath, tickets.get(0));
            }
            return Fault.NONE;
        });
        fixture.store.put(marks() + "turn-0-0-1", new byte[0]);
        List<NewFragment> row =
                holder.writer(TableFixture.SMALL_FRAGMENTS).write(fixture.session(), fixture.rows(24, 1));
        IntStream.range(1, 6).forEach(i -> table.append(fixture.rows(4 * i, 4)));
        Job job = fixture.stageTenTimesX(table, "y", 1);
        Table writer = waiting(() -> {
            noteTicket();
            fixture.store.delete(fixture.paths("/turn-"));
            armed.set(true);
            holder.append(row);
        });
        assertThat(writer.publish(writer.openJob("y")).rows()).isEqualTo(4);
        assertThat(operations(table)).containsExactly("append", "publish");
        assertThat(job.progress().pendingRows()).isEqualTo(20);
    }
}
