package dev.sarissa;

import static dev.sarissa.testing.Fills.job;
import static dev.sarissa.testing.Fills.states;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.storage.Faults;
import dev.sarissa.testing.Fills;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.StoredBytes;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.work.BackfillOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The fixture's data files are not compressed, so a search finds whatever they hold. */
class PurgeTest {
    private static final long SECRET = 0x7123_4567_89ab_cdefL;
    private static final PurgeOptions NOW = PurgeOptions.defaults().withOlderThan(Duration.ZERO);

    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    /** Its row with the id 500 has the secret as x, deep in trees of several levels. */
    private Table withSecret() {
        Table table = fixture.create(200);
        table.append(fixture.given("id, x", "500, " + SECRET, "501, 1"));
        table.append(fixture.rows(600, 200), TableFixture.SMALL_FRAGMENTS);
        return table;
    }

    private void assertErases(Table table) {
        List<List<Object>> rows = Longs.rows(table.latest().scan());
        assertThat(fixture.pathsHolding(SECRET)).isNotEmpty();
        List<String> files = fixture.paths("");
        PurgeReport foreseen = table.purge(NOW.withDryRun(true));
        assertThat(fixture.paths("")).isEqualTo(files);

        PurgeReport report = table.purge(NOW);

        assertThat(report.heldBy()).isEqualTo(foreseen.heldBy()).isEmpty();
        assertThat(fixture.pathsHolding(SECRET)).isEmpty();
        assertThat(Longs.rows(table.latest().scan())).containsExactlyInAnyOrderElementsOf(rows);
        assertThat(table.verify().problems()).isEmpty();
        assertThat(table.purge(NOW).filesRewritten()).isZero();
    }

    private static List<String> holders(List<Holder> holders) {
        return holders.stream()
                .map(holder -> (holder.kind() + " " + holder.name()).strip())
                .toList();
    }

    @Test
    void aDeletedRowGoesWithThePredicateThatNamedIt() {
        Table table = withSecret();
        table.createIndex("x", IndexType.ZONE_MAP);
        Fills.backfill(fixture, job(table, "y", "x"), x -> x);
        table.delete("x = " + SECRET);
        assertErases(table);
    }

    @Test
    void anOverwrittenCellGoesThoughAFoldHasHiddenIt() {
        Table table = withSecret();
        fixture.set(table, "x", 0, "id = 500");
        table.compaction(CompactionOptions.defaults().withFoldColumns(List.of("x")))
                .run();
        assertErases(table);
    }

    @Test
    void aDroppedColumnGoesFromBirthFiles() {
        Table table = withSecret();
        table.dropColumn("x");
        assertErases(table);
    }

    @Test
    void aDroppedOutputGoesFromTheFileThatItSharesAndNoRowMoves() {
        Table table = fixture.create(40);
        Job job = table.job("two")
                .reads("x")
                .writes(Longs.field("a"), Longs.field("b"))
                .begin();
        job.run(input -> {
            VectorSchemaRoot both = fixture.function(x -> x, "a", "b").apply(input);
            ((BigIntVector) both.getVector(1)).set(0, SECRET);
            return both;
        });
        table.publish(job);
        table.dropColumn("b");
        List<Long> addresses = Longs.values(table.latest().scan().select(Scan.ROW_ADDRESS));

        assertErases(table);
        assertThat(Longs.values(table.latest().scan().select(Scan.ROW_ADDRESS))).isEqualTo(addresses);
    }

    @Test
    void aValueThatARestoreTookBackGoesFromACompactedFile() {
        Table table = fixture.create(8);
        table.addColumn(Longs.field("y"));
        long before = fixture.set(table, "y", 1, "id = 0").version();
        fixture.set(table, "y", SECRET, "id = 5");
        table.compact();
        table.restore(before, List.of("y"));
        assertErases(table);
    }

    @Test
    void anErrorThatQuotesADroppedInputLosesItsMessage() {
        Table table = withSecret();
        Fills.backfill(fixture, job(table, "y", "x"), BackfillOptions.defaults().withRecordedErrors(true), x -> {
            if (x == SECRET) {
                throw new IllegalStateException("bad value " + x);
            }
            return x;
        });
        table.dropColumn("x");
        assertErases(table);
        assertThat(states(table, "y")).endsWith("1 failed");
    }

    @Test
    void aTableWithNothingToEraseIsLeftAsItIs() {
        Table table = fixture.create(8);
        table.publish(fixture.stageTenTimesX(table, "y", 1));
        table.openJob("y").abort();
        table.compact();
        table.purge(NOW);
        table.tag("clean", table.latest().version());
        table.append(fixture.rows(8, 4));

        PurgeReport report = table.purge(PurgeOptions.defaults());

        assertThat(report).isEqualTo(new PurgeReport(report.version(), 0, 0, 0, List.of()));
    }

    @Test
    void whatStillHoldsAValueIsNamedUntilItIsLetGo() {
        Table table = withSecret();
        Fills.backfill(fixture, job(table, "y", "x"), x -> x);
        table.tag("audit", table.latest().version());
        Job forgotten = fixture.stageTenTimesX(table, "z", 1);
        fixture.set(table, "x", 0, "id = 500");

        assertThat(holders(table.purge(PurgeOptions.defaults().withDryRun(true)).heldBy()))
                .containsExactlyInAnyOrder("VERSIONS", "TAG audit", "JOB z", "STALE_CELLS y");
        assertThat(holders(table.purge(PurgeOptions.defaults()).heldBy()))
                .containsExactlyInAnyOrder("VERSIONS", "TAG audit", "JOB z", "STALE_CELLS y");
        fixture.advance(Duration.ofDays(8));
        assertThat(holders(table.purge(PurgeOptions.defaults()).heldBy()))
                .containsExactlyInAnyOrder("TAG audit", "JOB z", "STALE_CELLS y");
        List<Holder> kept = table.cleanup(Duration.ZERO).heldBy();
        assertThat(holders(kept)).containsExactly("JOB z", "TAG audit");

        forgotten.abort();
        table.deleteTag("audit");
        fixture.advance(Duration.ofDays(1));
        LongSupplier dataBytes = () -> fixture.paths("data/").stream()
                .mapToLong(path -> fixture.store.size(path).orElseThrow())
                .sum();
        long before = dataBytes.getAsLong();
        table.cleanup(Duration.ZERO);
        assertThat(before - dataBytes.getAsLong()).isEqualTo(kept.get(0).bytes());
        Fills.backfill(fixture, job(table, "y", "x"), x -> x);
        assertErases(table);
    }

    /** The change lands after the purge has found nothing to rewrite, and before its cleanup. */
    private void assertConflictsWith(Runnable change) {
        assertThat(fixture.open().purge(NOW).isComplete()).isFalse();
        AtomicBoolean isDue = new AtomicBoolean(true);
        Table purging = fixture.open((operation, path) -> {
            if (operation == Faults.Operation.LIST && path.contains("/objects") && isDue.getAndSet(false)) {
                change.run();
            }
            return Faults.Fault.NONE;
        });

        assertThatThrownBy(() -> purging.purge(NOW))
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("Run it again");
        assertErases(fixture.open());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRestoreThatBringsBackADeletedRowsFileIsNoticed(boolean wholeTable) {
        Table table = withSecret();
        long tagged = table.delete("id = 500").version();
        table.tag("before", tagged);
        fixture.set(table, "x", 2, "id = 501");

        assertConflictsWith(() -> {
            Commit restore = wholeTable ? table.restore(tagged) : table.restore(tagged, List.of("x"));
            assertThat(restore.version()).isGreaterThan(tagged);
            table.deleteTag("before");
        });
    }

    @Test
    void aPublishWithAValueForADeletedRowIsNoticed() {
        Table table = withSecret();
        Job copy = job(table, "y", "x").begin();
        copy.run(fixture.function(x -> x, "y"));
        table.delete("id = 500");

        assertConflictsWith(() -> table.publish(copy));
    }

    @Test
    void aYoungVersionWhosePredicateQuotesAValueIsNamed() {
        Table table = withSecret();
        table.delete("x = " + SECRET);
        assertErases(table);
        table.withKey("asked again").delete("x = " + SECRET);
        table.append(fixture.rows(900, 1));

        assertThat(holders(table.purge(PurgeOptions.defaults().withDryRun(true)).heldBy()))
                .containsExactly("VERSIONS");
        assertThat(holders(table.purge(PurgeOptions.defaults()).heldBy())).containsExactly("VERSIONS");
        assertErases(table);
    }

    @Test
    void anErrorOfAnEarlierFunctionGoes() {
        Table table = fixture.create(8);
        table.addColumn(Longs.field("s"));
        fixture.set(table, "s", SECRET, "id = 7");
        Fills.backfill(fixture, job(table, "y", "s"), BackfillOptions.defaults().withRecordedErrors(true), s -> {
            if (s != null) {
                throw new IllegalStateException("bad value " + s);
            }
            return 0L;
        });
        Job other = table.job("other")
                .reads("x")
                .writes(Longs.field("y"))
                .recompute()
                .begin();
        other.run(fixture.function(x -> x, "y"), Fills.ONE_THREAD.withMaxFragments(1));
        table.publish(other);
        other.abort();
        table.dropColumn("s");

        table.purge(NOW);

        assertThat(fixture.pathsHolding(SECRET)).isEmpty();
    }

    @Test
    void cellsThatAnEarlierFunctionComputedFromAnOverwrittenValueAreNamed() {
        Table table = fixture.create(8);
        table.addColumn(Longs.field("s"));
        fixture.set(table, "s", SECRET, "id = 7");
        Fills.backfill(fixture, job(table, "y", "s"), s -> s);
        Job other = job(table, "y", "x").recompute().begin();
        other.run(fixture.function(x -> x, "y"), Fills.ONE_THREAD.withMaxFragments(1));
        table.publish(other);
        other.abort();
        fixture.set(table, "s", 0, "id = 7");

        assertThat(holders(table.purge(NOW).heldBy())).containsExactly("STALE_CELLS y");
        Fills.backfill(fixture, job(table, "y", "x"), x -> x);
        assertErases(table);
    }

    @Test
    void anErrorGoesThoughKeptValuesHaveSwappedItsInput() {
        Table table = fixture.create(8);
        table.addColumn(Longs.field("s"));
        fixture.set(table, "s", SECRET, "id IN (3, 7)");
        Fills.backfill(fixture, job(table, "y", "s"), BackfillOptions.defaults().withRecordedErrors(true), s -> {
            if (s != null) {
                throw new IllegalStateException("bad value " + s);
            }
            return 0L;
        });
        Fills.backfill(fixture, job(table, "y", "x").keepValues(), x -> 0L);
        fixture.set(table, "y", 1, "id = 6"); // It stores that fragment's marks anew, under the new definition.
        table.dropColumn("s");

        assertErases(table);
        assertThat(states(table, "y")).isEqualTo("6 fresh, 2 failed");
    }

    @Test
    void aClusterValueGoesWithItsRows() {
        Table table = fixture.create(40, TableFixture.TINY_NODES.withClusterColumns(List.of("x")));
        table.append(fixture.given("id, x", "500, " + SECRET));
        table.append(fixture.rows(600, 40));
        table.delete("id = 500");
        assertErases(table);
    }

    @Test
    void tagsAndYoungVersionsThatReadAnImportsSourceAreNamed(@TempDir Path directory) {
        try (Session session = Session.create()) {
            String source = directory.resolve("source").toString();
            session.createTable(
                            directory.resolve("t").toString(),
                            fixture.rows(0, 8),
                            TableOptions.defaults(),
                            WriteOptions.defaults())
                    .export(source, ExportOptions.defaults().withCopy(true));
            Table table = session.importTable(directory.resolve("i").toString(), source, ImportOptions.defaults())
                    .table();
            table.tag("first", table.latest().version());
            table.dropColumn("x");

            for (boolean dryRun : List.of(true, false)) {
                assertThat(holders(table.purge(PurgeOptions.defaults().withDryRun(dryRun))
                                .heldBy()))
                        .containsExactly("VERSIONS", "TAG first", "IMPORT " + source + "/data");
            }
            assertThat(holders(table.purge(NOW).heldBy())).containsExactly("TAG first", "IMPORT " + source + "/data");
        }
    }

    @Test
    void realFilesLoseAnIncompressibleValueAndAnImportsSourceIsNamed(@TempDir Path directory) throws IOException {
        Random random = new Random(1);
        List<byte[]> blobs = Stream.generate(() -> new byte[2000]).limit(100).toList();
        blobs.forEach(random::nextBytes);
        Function<Path, Long> holding = root -> {
            try (Stream<Path> files = Files.walk(root)) {
                long count = 0;
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    count += StoredBytes.has(Files.readAllBytes(file), Arrays.copyOf(blobs.get(7), 24)) ? 1 : 0;
                }
                return count;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        try (Session session = Session.create()) {
            VectorSchemaRoot batch = VectorSchemaRoot.create(
                    new Schema(List.of(Longs.field("id"), Field.nullable("blob", ArrowType.Binary.INSTANCE))),
                    session.allocator());
            for (int row = 0; row < blobs.size(); row++) {
                ((BigIntVector) batch.getVector(0)).setSafe(row, row);
                ((VarBinaryVector) batch.getVector(1)).setSafe(row, blobs.get(row));
            }
            batch.setRowCount(blobs.size());
            Table table;
            try (ArrowReader rows = Longs.reader(batch, session.allocator())) {
                table = session.createTable(
                        directory.resolve("t").toString(), rows, TableOptions.defaults(), WriteOptions.defaults());
            }
            String copy = directory.resolve("copy").toString();
            String view = directory.resolve("view").toString();
            table.export(copy, ExportOptions.defaults().withCopy(true));
            table.export(view, ExportOptions.defaults());
            Table imported = session.importTable(directory.resolve("i").toString(), copy, ImportOptions.defaults())
                    .table();
            assertThat(imported.purge(NOW).heldBy()).isEmpty();
            Stream.of(table, imported).forEach(each -> each.delete("id = 7"));
            imported.compact();

            assertThat(holders(table.purge(NOW).heldBy())).containsExactly("EXPORT " + view);
            assertThat(holding.apply(directory.resolve("t"))).isEqualTo(1);
            table.unpinExport(view);
            assertThat(table.purge(NOW).isComplete()).isTrue();
            assertThat(holding.apply(directory.resolve("t"))).isZero();

            assertThat(holders(imported.purge(NOW).heldBy())).containsExactly("IMPORT " + copy + "/data");
            Files.move(Path.of(copy), directory.resolve("gone"));
            assertThat(imported.purge(NOW).isComplete()).isTrue();
            assertThat(Longs.rows(imported.latest().scan())).hasSize(99);
        }
    }
}
