package dev.sarissa.fuzz;

import static dev.sarissa.testing.TableFixture.SMALL_FRAGMENTS;
import static dev.sarissa.testing.TableFixture.TINY_NODES;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.BatchFunction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.CorruptTableException;
import dev.sarissa.ExportOptions;
import dev.sarissa.ImportOptions;
import dev.sarissa.IndexType;
import dev.sarissa.Job;
import dev.sarissa.RunOptions;
import dev.sarissa.SarissaException;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.fuzz.Mutator.Outline;
import dev.sarissa.internal.metadata.Identity;
import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.Envelope;
import dev.sarissa.internal.storage.object.ObjectCache;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.object.ObjectKind;
import dev.sarissa.internal.storage.object.RawPayloads;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.SampleFields;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;

/** The files of a small table that has every kind of object, and nodes below the top of every tree. */
public final class SampleTable {
    public static final String LOCATION = "memory://table";
    public static final SortedMap<String, byte[]> FILES = build();

    private static final String FOLDER = "table/";
    private static final int KIND_AT = 5;
    private static final String KIND_CODES = "IRNSBMJCZWPTK";
    private static final Map<ObjectKind, List<Stored>> OBJECTS = FILES.keySet().stream()
            .filter(name -> name.startsWith(FOLDER + Layout.DIRECTORY) && FILES.get(name)[3] == 'A')
            .map(Stored::of)
            .collect(Collectors.groupingBy(Stored::kind));

    private SampleTable() {}

    /** An object in an envelope. */
    @SuppressWarnings("ArrayRecordComponent")
    public record Stored(String path, ObjectKind kind, byte[] payload) {
        private static Stored of(String name) {
            byte[] bytes = FILES.get(name);
            String path = name.substring(FOLDER.length());
            ObjectKind kind = ObjectKind.values()[KIND_CODES.indexOf(bytes[KIND_AT])];
            return new Stored(path, kind, Envelope.open(LOCATION, path, kind, bytes, RawPayloads::read));
        }

        /** Its name among {@link #FILES}. */
        public String name() {
            return FOLDER + path;
        }

        /** The object with a valid checksum, so that the parser gets to see the payload. */
        public byte[] sealed() {
            return Envelope.seal(path, kind, RawPayloads.write(payload));
        }

        public Stored edited(Mutator mutator) {
            if (mutator.oneIn(10)) {
                return new Stored(path, kind, withAnotherId(mutator));
            }
            Outline outline = switch (kind) {
                case ROOT -> Outlines::root;
                case NODE, RECEIPT -> Outlines::node;
                default -> Outline.FLAT;
            };
            return new Stored(path, kind, mutator.edit(payload, outline, Outline.FLAT));
        }

        /** Makes it refer to itself or to any other object, in the place of one that it refers to. */
        private byte[] withAnotherId(Mutator mutator) {
            String text = new String(payload, ISO_8859_1);
            List<String> ids = OBJECTS.keySet().stream()
                    .sorted()
                    .flatMap(any -> OBJECTS.get(any).stream())
                    .flatMap(object -> object.id().stream())
                    .toList();
            List<String> named = ids.stream().filter(text::contains).toList();
            if (named.isEmpty()) {
                return mutator.edit(payload);
            }
            String other = id().filter(own -> mutator.oneIn(4)).orElse(mutator.pick(mutator.oneIn(3) ? named : ids));
            return text.replace(mutator.pick(named), other).getBytes(ISO_8859_1);
        }

        private Optional<String> id() {
            return ObjectId.parse(path.substring(path.lastIndexOf('/') + 1))
                    .map(id -> new String(new Encoder().id(id).toByteArray(), ISO_8859_1));
        }

        /** Parses it within the cap on memory. A refusal must name the file. */
        public <T> T open(Function<Decoder, T> parse) throws Exception {
            byte[] sealed = sealed();
            try {
                return Fuzz.parse(payload.length, () -> Envelope.open(LOCATION, path, kind, sealed, parse));
            } catch (CorruptTableException e) {
                assertThat(e).hasMessageContaining(path);
                throw e;
            }
        }

        /** The object as it is written again after it has been parsed. */
        public <T> Stored rewritten(Function<Decoder, T> parse, BiConsumer<T, Encoder> write) throws Exception {
            Encoder out = new Encoder();
            write.accept(open(parse), out);
            return new Stored(path, kind, out.toByteArray());
        }

        /** Checks that it is written again as it was, and that an edit of it is refused or survives a round trip. */
        public <T> void fuzz(Mutator mutator, Function<Decoder, T> parse, BiConsumer<T, Encoder> write)
                throws Exception {
            checkRoundTrip(parse, write);
            edited(mutator).rewritten(parse, write).checkRoundTrip(parse, write);
        }

        private <T> void checkRoundTrip(Function<Decoder, T> parse, BiConsumer<T, Encoder> write) throws Exception {
            try {
                assertThat(rewritten(parse, write).payload).isEqualTo(payload);
            } catch (SarissaException e) {
                throw new AssertionError("What the writer wrote is refused.", e);
            }
        }
    }

    public static List<Stored> objects(ObjectKind kind) {
        return OBJECTS.get(kind);
    }

    /** The table's metadata in a store of its own, with nothing cached. */
    public static TableStorage storage() {
        MemoryStore store = new MemoryStore(LOCATION);
        FILES.subMap(FOLDER + "_", FOLDER + "d")
                .forEach((name, bytes) -> store.put(name.substring(FOLDER.length()), bytes));
        return new TableStorage(store, Identity.read(store).orElseThrow(), new ObjectCache(0), Sandbox.environment(0));
    }

    private static SortedMap<String, byte[]> build() {
        try (Sandbox sandbox = new Sandbox(new TreeMap<>())) {
            Session session = sandbox.session();
            try (ArrowReader rows = rows(session, 0, 12)) {
                session.createTable("memory://source", rows, TINY_NODES, SMALL_FRAGMENTS)
                        .export("memory://dataset", ExportOptions.defaults().withCopy(true));
            }
            Table table = session.importTable(
                            LOCATION,
                            "memory://dataset",
                            ImportOptions.defaults().withTableOptions(TINY_NODES))
                    .table();
            table.createIndex("id", IndexType.BLOOM);
            table.createIndex("x", IndexType.ZONE_MAP);
            try (ArrowReader small = rows(session, 12, 28);
                    ArrowReader large = rows(session, 40, 5000)) {
                table.append(small, SMALL_FRAGMENTS);
                table.append(large);
            }
            table.appendEmpty(80, SMALL_FRAGMENTS);
            change(session, table);
            try (ArrowReader uncommitted = rows(session, 6000, 2)) {
                session.remoteAppend(table, SMALL_FRAGMENTS).write(uncommitted);
            }
            return Collections.unmodifiableSortedMap(sandbox.files());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void change(Session session, Table table) {
        table.delete(IntStream.range(0, 300)
                .mapToObj(i -> Integer.toString(13 * i))
                .collect(Collectors.joining(", ", "id IN (", ", 16, 18)")));
        for (int i = 0; i < 6; i++) {
            table.tag(i + " a tag with a name that fills a node sooner", 1 + i);
            table.job(i + " an aborted job with a long name")
                    .writes("x")
                    .recompute()
                    .begin()
                    .abort();
        }
        table.compaction(CompactionOptions.defaults().withTargetRows(8).withMaxSourceFragments(10))
                .run();
        String[] patched = {"a", "b", "c", "d", "e"};
        Job fill = table.job("fill")
                .reads("x")
                .writes(Stream.of(patched).map(Longs::field).toArray(Field[]::new))
                .begin();
        fill.run(
                constant(session, patched), RunOptions.defaults().withThreads(1).withMaxFragments(8));
        table.publish(fill);
        table.update(
                table.latest().scan().where("id IN (1, 3, 22, 50, 60, 4500)"), List.of("x"), constant(session, "x"));
        Field wide = SampleFields.struct(SampleFields.all().stream()
                .filter(field -> !field.getName().matches("null|fixed_list<.*boolean.*"))
                .toArray(Field[]::new));
        table.addColumn(SampleFields.named("wide", wide));
        fill.run(
                constant(session, patched), RunOptions.defaults().withThreads(1).withMaxFragments(2));
        table.job("borrow")
                .after(fill)
                .reads("a", "id")
                .writes(Longs.field("f"))
                .begin()
                .run(
                        constant(session, "f"),
                        RunOptions.defaults().withThreads(1).withMaxFragments(2));
    }

    private static ArrowReader rows(Session session, long first, int count) {
        return Longs.reader(
                Longs.batch(session.allocator(), count, row -> first + row, "id", "x"), session.allocator());
    }

    private static BatchFunction constant(Session session, String... outputs) {
        return input -> Longs.batch(session.allocator(), input.getRowCount(), row -> 7L, outputs);
    }
}
