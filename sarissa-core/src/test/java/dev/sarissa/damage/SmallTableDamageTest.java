package dev.sarissa.damage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.CorruptTableException;
import dev.sarissa.ExportOptions;
import dev.sarissa.ImportOptions;
import dev.sarissa.Job;
import dev.sarissa.RowMap;
import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Table;
import dev.sarissa.Version;
import dev.sarissa.damage.FileKinds.Kind;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.TestSessions;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Damages each file of a table on disk in every way: verify names it, and each read gives what it gave before, or names
 * it too. {@code -Dsarissa.flips=N} flips N bytes of each file in turn, rather than one.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SmallTableDamageTest {
    private static final int FLIPS = Integer.getInteger("sarissa.flips", 1);

    /** Nothing refers to these, and the table is as sound without them. */
    private static final Set<Kind> NOT_MISSED = EnumSet.of(
            Kind.OLD_FLOOR, Kind.CREATED, Kind.TURN, Kind.FINISHING, Kind.PINNED_ROOT, Kind.ENDED_DEFINITION);

    /** Without one of these the table is sound too, but as it was at an earlier time. docs/operations.md says so. */
    private static final Set<Kind> LOSE_WORK =
            EnumSet.of(Kind.NEWEST_ROOT, Kind.UNPUBLISHED_DEFINITION, Kind.RECEIPT, Kind.FOLDED, Kind.PIN);

    private final Session owner = Session.create();
    private final Map<String, BiFunction<Session, Table, Object>> reads = new LinkedHashMap<>();
    private final Map<String, Object> expected = new HashMap<>();
    /** The files that each read asks for, and the directories that it lists. No other can change its result. */
    private final Map<String, Set<String>> asked = new HashMap<>();

    private Path exports;
    private int exportCount;
    private Table table;
    private SortedMap<Path, Kind> files;

    @BeforeAll
    void build(@TempDir Path directory) throws IOException {
        table = new DamageSample(owner).build(directory);
        exports = directory.resolve("exports");
        files = FileKinds.of(table);
        addReads();
        reads.forEach((name, read) -> {
            Set<String> paths = ConcurrentHashMap.newKeySet();
            SessionOptions options = SessionOptions.defaults();
            try (Session session = TestSessions.through(options, store -> watched(store, paths))) {
                expected.put(name, read.apply(session, session.open(table.location())));
            }
            asked.put(name, paths);
        });
    }

    /** It is no wrapper, since Lance would read data files from the disk beneath one. */
    private static ObjectStore watched(ObjectStore store, Set<String> paths) {
        InvocationHandler watcher = (proxy, method, arguments) -> {
            if (arguments != null && arguments[0] instanceof String path) {
                paths.add(path);
            }
            return method.invoke(store, arguments);
        };
        return (ObjectStore)
                Proxy.newProxyInstance(ObjectStore.class.getClassLoader(), new Class<?>[] {ObjectStore.class}, watcher);
    }

    private void addReads() {
        long earlier = table.latest().version() - 2;
        Instant then = table.version(earlier).time();
        addScan("scan", Longs::exactRows);
        addScan("flat columns", scan -> Longs.exactRows(scan.select("id", "text", "x", "a", Scan.ROW_ID)));
        addScan("filter", scan -> Longs.exactRows(scan.where("id IN (1, 33, 151, 152, 501) OR x > 190")));
        addScan("look-up", scan -> Longs.exactRows(scan.where("id = 301").select("text")));
        addScan("count", scan -> List.of(scan.count(), scan.where("x IS NULL").count()));
        addScan("take", scan -> RandomBatches.rows(scan.take(200, 1, 45)));
        addScan("take by id", scan -> RandomBatches.rows(scan.select("id").takeById(5L << 32, 3)));
        addScan("sample", scan -> RandomBatches.rows(scan.select("text").sample(10, 7)));
        add("version", table -> Longs.values(table.version(earlier).scan()));
        add("time", table -> Longs.values(table.asOf(then).scan()));
        add("tag", table -> Longs.values(table.tagged(DamageSample.TAG).scan().select("x")));
        add("row map", table -> {
            RowMap moves = table.rowMap(table.tagged(DamageSample.UNCOMPACTED).version());
            return LongStream.of(1, 17, 40)
                    .map(fragment -> moves.translate(fragment << 32))
                    .boxed()
                    .toList();
        });
        add("tags", Table::tags);
        add(
                "wrong staged values",
                table -> table.staged(table.jobs().toArray(Job[]::new))
                        .scan()
                        .where("a <> id")
                        .count());
        reads.put("export", (session, table) -> {
            String dataset = exports.resolve("" + exportCount++).toString();
            table.export(dataset, ExportOptions.defaults().withCopy(true));
            return Longs.exactRows(session.importTable("memory://back", dataset, ImportOptions.defaults())
                    .table()
                    .latest()
                    .scan());
        });
        add("work: history", table -> table.history().map(Version::number).toList());
        add("work: jobs", table -> table.jobs().stream().map(Job::progress).toList());
        add(
                "work: staged",
                table -> Longs.rows(
                        table.staged(table.jobs().toArray(Job[]::new)).scan().select("id", "a", "b")));
    }

    private void addScan(String name, Function<Scan, Object> read) {
        add(name, table -> read.apply(table.latest().scan()));
    }

    private void add(String name, Function<Table, Object> read) {
        reads.put(name, (session, table) -> read.apply(table));
    }

    @AfterAll
    void close() throws IOException {
        try (owner) {
            assertThat(table.verify().problems()).isEmpty();
            assertThat(FileKinds.of(table)).as("reads write nothing").isEqualTo(files);
        }
    }

    /** Otherwise the reads would prove nothing about that kind. Only writers and verify need the rest. */
    @Test
    void theReadsUseEveryKindThatHoldsRowsOrLeadsToThem() {
        Set<Kind> unread = EnumSet.allOf(Kind.class);
        files.forEach((file, kind) ->
                unread.removeIf(other -> other == kind && !readsOf(file).isEmpty()));
        assertThat(unread)
                .isSubsetOf(
                        Kind.KEYS_NODE, Kind.PIN, Kind.FINISHING, Kind.FLOOR, Kind.OLD_FLOOR, Kind.CREATED, Kind.TURN);
    }

    @Test
    void aDamagedDefinitionHidesNoOtherDamage() throws IOException {
        Map<Path, byte[]> sound = new HashMap<>();
        try {
            for (Path file : files.keySet()) {
                if (files.get(file).name().endsWith("DEFINITION") || files.get(file) == Kind.ROW_MAP) {
                    sound.put(file, Files.readAllBytes(file));
                    Files.write(file, new byte[] {1});
                }
            }
            assertThat(String.join("\n", table.verify().problems()))
                    .contains(sound.keySet().stream().map(Path::toString).toList());
        } finally {
            for (Path file : sound.keySet()) {
                Files.write(file, sound.get(file));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void everyDamageIsNamedAndNothingIsMisread(Kind kind) throws IOException {
        List<Path> ofKind =
                files.keySet().stream().filter(file -> files.get(file) == kind).toList();
        assertThat(ofKind).as("the table's files of this kind").isNotEmpty();
        SplittableRandom random = new SplittableRandom(kind.name().hashCode());
        for (Path file : ofKind) {
            byte[] sound = Files.readAllBytes(file);
            try {
                for (Map.Entry<String, byte[]> damage : damages(sound, random).entrySet()) {
                    Files.write(file, damage.getValue());
                    assertNamedAndNotMisread(file.toString(), damage.getKey());
                }
                Files.delete(file);
                assertMissed(kind, file);
            } finally {
                Files.write(file, sound);
            }
        }
    }

    private static Map<String, byte[]> damages(byte[] sound, SplittableRandom random) {
        Map<String, byte[]> damages = new LinkedHashMap<>();
        for (int flip = 0; flip < FLIPS; flip++) {
            int at = random.nextInt(sound.length);
            byte[] flipped = sound.clone();
            flipped[at] ^= (byte) random.nextInt(1, 256);
            damages.put("byte " + at + " set to " + flipped[at], flipped);
        }
        int length = random.nextInt(1, sound.length);
        damages.put("cut to " + length, Arrays.copyOf(sound, length));
        damages.put("emptied", new byte[0]);
        damages.put("lengthened", Arrays.copyOf(sound, sound.length + random.nextInt(1, 9)));
        return damages;
    }

    private void assertMissed(Kind kind, Path file) {
        if (NOT_MISSED.contains(kind) || LOSE_WORK.contains(kind)) {
            try (Session session = Session.create()) {
                Table opened = session.open(table.location());
                assertThat(opened.verify().problems()).isEmpty();
                readsOf(file).forEach((name, read) -> {
                    if (NOT_MISSED.contains(kind) || !name.startsWith("work:")) {
                        assertThat(read.apply(session, opened)).as(name).isEqualTo(expected.get(name));
                    }
                });
            }
        } else if (kind == Kind.DEFINITION) {
            // Only the directory of its name is known. Reads see a table without the job.
            assertThat(table.verify().problems())
                    .singleElement()
                    .asString()
                    .contains(file.getParent().toString());
        } else {
            assertNamedAndNotMisread(file.toString(), "removed");
        }
    }

    /** Verify runs in a session that has read everything before, and the reads in one that has read nothing. */
    private void assertNamedAndNotMisread(String file, String damage) {
        assertThat(table.verify().problems())
                .as("verify, with %s %s", file, damage)
                .isNotEmpty()
                .allMatch(problem -> names(problem, file));
        try (Session session = Session.create()) {
            readsOf(Path.of(file)).forEach((name, read) -> {
                String what = "%s, with %s %s".formatted(name, file, damage);
                try {
                    assertThat(read.apply(session, session.open(table.location())))
                            .as(what)
                            .isEqualTo(expected.get(name));
                } catch (CorruptTableException e) {
                    assertThat(e.getMessage()).as(what).matches(message -> names(message, file));
                }
            });
        }
    }

    private Map<String, BiFunction<Session, Table, Object>> readsOf(Path file) {
        Map<String, BiFunction<Session, Table, Object>> affected = new LinkedHashMap<>(reads);
        boolean exists = Files.exists(file);
        affected.keySet()
                .removeIf(name -> asked.get(name).stream()
                        .noneMatch(path -> file.endsWith(path)
                                || (!exists && file.getParent().endsWith(path))));
        return affected;
    }

    /** The identity is named apart from its table. */
    private boolean names(String message, String file) {
        return message.contains(file.replace(table.location() + "/", ""))
                && message.contains(Path.of(table.location()).getParent().toString());
    }
}
