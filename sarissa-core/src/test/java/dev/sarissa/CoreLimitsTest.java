package dev.sarissa;

import static dev.sarissa.testing.LimitsPage.assertMax;
import static dev.sarissa.testing.LimitsPage.assertRange;
import static dev.sarissa.testing.LimitsPage.assertRefused;
import static dev.sarissa.testing.LimitsPage.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.storage.Faults.Fault;
import dev.sarissa.internal.storage.Faults.Operation;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.Envelope;
import dev.sarissa.internal.storage.object.ObjectKind;
import dev.sarissa.testing.LimitsPage;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.SampleFields;
import dev.sarissa.testing.TableFixture;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The limits of docs/limits.md that the Java API enforces, each tried at its value and beyond. */
class CoreLimitsTest {
    private static final WriteOptions ONE_ROW = WriteOptions.defaults().withRowsPerFragment(1);
    private static final String HALF_A_CHARACTER = "\ud83d";

    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    @Test
    void localPath(@TempDir Path directory) {
        String location = directory.resolve("x".repeat(5000)).toString();
        try (Session session = Session.create()) {
            assertThatThrownBy(() -> session.createTable(location, Longs.schema("x")))
                    .isInstanceOf(StorageException.class)
                    .hasMessageContaining("name too long");
        }
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void options() {
        TableOptions table = TableOptions.defaults();
        assertRange("Rows in a fragment", WriteOptions.defaults()::withRowsPerFragment);
        assertRange("Rows in a fragment", CompactionOptions.defaults()::withTargetRows);
        assertRange("Summary columns", count -> table.withSummaryColumns(Collections.nCopies((int) count, "x")));
        assertRange("Node size", bytes -> table.withMaxNodeBytes((int) bytes));
        assertRange("Children of a node", count -> table.withMaxChildrenPerNode((int) count));
        assertRange("Threads", count -> SessionOptions.defaults().withIoThreads((int) count));
        assertRange("Threads", count -> RunOptions.defaults().withThreads((int) count));
        assertRange("Threads", count -> CompactionOptions.defaults().withThreads((int) count));
    }

    @Test
    void fragmentIds() {
        long max = value("Fragments in a table's life");
        Table table = fixture.create(1);
        assertRefused("used 1 of its " + max, () -> table.appendEmpty(max, ONE_ROW));
        assertRefused("used 1 of its " + max, () -> table.appendEmpty(Long.MAX_VALUE, ONE_ROW));
        assertThat(table.latest().version()).isEqualTo(1);
    }

    @Test
    void lastColumn() {
        assertRefused("one column", () -> fixture.session().createTable(TableFixture.LOCATION, Longs.schema()));
        Table table = fixture.create(1);
        table.dropColumn("x");
        assertRefused("column", () -> table.dropColumn("id"));
    }

    /** The payload only claims its length, as the tests' heap has no room for it. */
    @Test
    void metadataObject() throws ReflectiveOperationException {
        Encoder payload = new Encoder();
        java.lang.reflect.Field length = Encoder.class.getDeclaredField("length");
        length.setAccessible(true);
        length.setInt(payload, (int) value("Metadata object") + 1);
        assertRefused("would exceed", () -> Envelope.seal("schema", ObjectKind.SCHEMA, payload));
    }

    @Test
    void problems() {
        int max = (int) value("Problems in a report of `verify`");
        Table table = fixture.create(1, TableOptions.defaults());
        table.append(fixture.rows(1, max), ONE_ROW);
        fixture.store.delete(fixture.paths("data/"));
        assertThat(table.verify().problems()).hasSize(max);
    }

    @Test
    void names() {
        Table table = fixture.create(1);
        List<Consumer<String>> uses = List.of(
                name -> table.addColumn(Longs.field(name)),
                name -> table.renameColumn(
                        table.latest().schema().getFields().get(0).getName(), name.replace('n', 'm')),
                name -> table.tag(name, 1),
                name -> table.job(name).reads("x").writes(Longs.field("y")).begin());
        for (Consumer<String> use : uses) {
            assertRange("Name of a column, tag or job", length -> use.accept("n".repeat((int) length)));
            assertRefused("valid Unicode", () -> use.accept(HALF_A_CHARACTER));
        }
    }

    @Test
    void reservedNames() {
        Table table = fixture.create(1);
        for (String name : List.of(Scan.ROW_ID, Scan.ROW_ADDRESS, "_sarissa_x")) {
            assertRefused("reserved", () -> table.addColumn(Longs.field(name)));
            assertRefused("reserved", () -> table.renameColumn("x", name));
            assertRefused("reserved", () -> table.prepareReplacement(Longs.schema(name), TableOptions.defaults()));
        }
    }

    /** In UTF-8 half a character becomes a question mark, so it would pass for the repeat of another change. */
    @Test
    void keys() {
        Table table = fixture.create(1);
        Consumer<String> append = key -> table.withKey(key).appendEmpty(1, ONE_ROW);
        assertRange("Key of a change", length -> append.accept("?".repeat((int) length)));
        assertRefused("valid Unicode", () -> append.accept(HALF_A_CHARACTER));
    }

    @Test
    void description() {
        JobBuilder job = fixture.create(1).job("y").reads("x").writes(Longs.field("y"));
        assertMax(
                "Description of a job",
                length -> job.describedAs("d".repeat((int) length)).begin());
    }

    @Test
    void nesting() {
        Table table = fixture.create(1);
        FieldType list = FieldType.nullable(ArrowType.List.INSTANCE);
        LongConsumer add = depth -> table.addColumn(SampleFields.named(
                "deep" + depth,
                Stream.iterate(Longs.field("x"), item -> new Field("item", list, List.of(item)))
                        .skip(depth)
                        .findFirst()
                        .orElseThrow()));
        assertMax("Nesting of a type", add);
        assertRefused("nested more than", () -> add.accept(100_000));
    }

    @Test
    void decimals() {
        Table table = fixture.create(1);
        List<Long> digits = LimitsPage.numbers("Digits of a decimal");
        for (int i = 0; i < 2; i++) {
            int max = digits.get(i).intValue();
            int bits = 128 << i;
            table.addColumn(Field.nullable("d" + bits, new ArrowType.Decimal(max, 0, bits)));
            assertRefused(
                    "precision", () -> table.addColumn(Field.nullable("e", new ArrowType.Decimal(max + 1, 0, bits))));
        }
    }

    @Test
    void fixedSizes() {
        Table table = fixture.create(1);
        AtomicLong columns = new AtomicLong();
        Consumer<Field> add = field -> table.addColumn(SampleFields.named("c" + columns.incrementAndGet(), field));
        LongFunction<Field> binary = bytes -> SampleFields.of(new ArrowType.FixedSizeBinary((int) bytes));
        List<LongFunction<Field>> types = List.of(
                binary,
                bytes -> SampleFields.list(binary.apply(bytes)),
                bytes -> SampleFields.fixedList(binary.apply((bytes + 1) / 2), 2),
                bytes -> SampleFields.fixedList(SampleFields.of(SampleFields.FLOAT), (int) (bytes + 3) / 4));
        types.forEach(type -> assertMax("Fixed-size list or binary", bytes -> add.accept(type.apply(bytes))));
        assertRefused(
                "at most",
                () -> add.accept(SampleFields.fixedList(binary.apply(Integer.MAX_VALUE), Integer.MAX_VALUE)));
    }

    @Test
    void predicates() {
        Scan scan = fixture.create(1).latest().scan();
        assertMax("Length of a predicate", length -> scan.where("TRUE" + " ".repeat((int) length - 4)));
        assertMax(
                "Nesting of a predicate",
                depth -> scan.where("(".repeat((int) depth) + "x = 1" + ")".repeat((int) depth)));
        assertMax("Digits and exponent of a number", digits -> scan.where("x < " + "9".repeat((int) digits)));
        assertMax("Digits and exponent of a number", exponent -> scan.where("x < 1e" + exponent));
    }

    @Test
    void races() {
        Table rival = fixture.create(1);
        Table loser = fixture.open((operation, path) -> {
            if (operation == Operation.PUT_IF_ABSENT) {
                fixture.store.delete(fixture.paths("/turn-"));
                rival.appendEmpty(1, ONE_ROW);
            }
            return Fault.NONE;
        });
        long max = value("Races that a commit loses");
        assertThatThrownBy(() -> loser.addColumn(Longs.field("y")))
                .isInstanceOf(CommitUnknownException.class)
                .hasMessageContaining("lost " + max + " races");
        assertThat(rival.latest().rowCount()).isEqualTo(1 + max);
        assertThat(rival.latest().schema().getFields()).hasSize(2);
    }

    @Test
    void joins() {
        Table rival = fixture.create(1);
        Table loser = fixture.open((operation, path) -> {
            if (operation == Operation.PUT && path.startsWith("data/")) {
                fixture.set(rival, "x", rival.latest().version(), "id = 0");
            }
            return Fault.NONE;
        });
        assertThatThrownBy(() -> loser.merge(fixture.given("id, x", "0, -1"), MergeOptions.on("id")))
                .isInstanceOf(ConflictException.class);
        long max = value("Joins of a merge that rivals keep overtaking");
        assertThat(rival.latest().version()).isEqualTo(1 + max);
        assertThat(fixture.paths("data/")).hasSize(1 + (int) max);
    }

    @Test
    void unansweredCommit() {
        fixture.create(1);
        AtomicLong sends = new AtomicLong();
        Table table = fixture.open((operation, path) -> {
            if (operation != Operation.PUT_IF_ABSENT) {
                return Fault.NONE;
            }
            sends.incrementAndGet();
            return Fault.LATE;
        });
        assertThatThrownBy(() -> table.appendEmpty(1, ONE_ROW)).isInstanceOf(CommitUnknownException.class);
        assertThat(sends).hasValue(value("Sends of a commit that get no answer"));
    }

    @Test
    void failures() {
        Job job = fixture.create(40 * TableFixture.FRAGMENT_ROWS)
                .job("y")
                .reads("x")
                .writes(Longs.field("y"))
                .begin();
        Set<Long> fragments = new HashSet<>();
        BatchFunction firstFragmentOnly = fixture.function(
                x -> {
                    fragments.add(x / TableFixture.FRAGMENT_ROWS);
                    return x / (x < TableFixture.FRAGMENT_ROWS ? 1 : 0);
                },
                "y");
        assertThatThrownBy(
                        () -> job.run(firstFragmentOnly, RunOptions.defaults().withThreads(1)))
                .isInstanceOf(FunctionFailedException.class);

        assertThat(fragments).hasSize(1 + (int) value("Failures of a job's function in a row"));
        assertThat(job.progress().stagedRows()).isEqualTo(TableFixture.FRAGMENT_ROWS);
    }
}
