package dev.sarissa.internal.interchange;

import static dev.sarissa.testing.SampleFields.FLOAT;
import static dev.sarissa.testing.SampleFields.INT;
import static dev.sarissa.testing.SampleFields.STRING;
import static dev.sarissa.testing.SampleFields.fixedList;
import static dev.sarissa.testing.SampleFields.list;
import static dev.sarissa.testing.SampleFields.named;
import static dev.sarissa.testing.SampleFields.of;
import static dev.sarissa.testing.SampleFields.struct;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.google.protobuf.ByteString;
import dev.sarissa.ImportOptions;
import dev.sarissa.ScanTask;
import dev.sarissa.Snapshot;
import dev.sarissa.fuzz.Fuzz;
import dev.sarissa.fuzz.Outlines;
import dev.sarissa.fuzz.Sandbox;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lance.Dataset;

/** Lance's metadata has no checksums, so an import meets whatever has happened to it. */
class ImportFuzzTest {
    private static final String DATASET = "dataset/";
    private static final long HEAP_BYTES = 16 << 20;
    private static final int TRAILER_BYTES = 16;
    private static final SortedMap<String, byte[]> FILES = new TreeMap<>();
    private static final List<String> JSON_WORDS = List.of(
            "null", "[", "{", "\"\"", "\"..\"", "\"trial\"", "\"\\u0000\"", "1e400", "18446744073709551618", "0.5");

    /** Lance writes a dataset with nested fields, a tag and both kinds of deletion file. */
    @BeforeAll
    static void write(@TempDir Path directory) throws IOException {
        Stock stock = new Stock();
        try {
            List<Field> fields = List.of(
                    named("s", struct(of(STRING), list(of(INT)))),
                    named("v", fixedList(of(FLOAT), 2)),
                    named("t", of(new ArrowType.Timestamp(TimeUnit.SECOND, "UTC"))),
                    named("d", of(new ArrowType.Decimal(10, 2, 128))));
            Dataset dataset = stock.write(
                    directory, stock.random(1, fields, 0, 12_100), settings -> settings.maxRowsPerFile(12_000));
            dataset.delete("(id < 12000 AND id % 2 = 0) OR id = 12005");
            dataset.tags().create("last", dataset.version());
        } finally {
            stock.afterEach(null);
        }
        try (Stream<Path> paths = Files.walk(directory)) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                FILES.put(DATASET + directory.relativize(file), Files.readAllBytes(file));
            }
        }
    }

    @Test
    void manifests() {
        String name = file("_versions/", "13.manifest");
        ByteBuffer sound = ByteBuffer.wrap(FILES.get(name)).order(ByteOrder.LITTLE_ENDIAN);
        int start = (int) sound.getLong(sound.limit() - TRAILER_BYTES) + Integer.BYTES;
        byte[] message = Arrays.copyOfRange(sound.array(), start, start + sound.getInt(start - Integer.BYTES));
        Fuzz.run(
                250,
                mutator -> check(
                        name,
                        mutator.oneIn(10)
                                ? mutator.overwrite(sound.array(), sound.limit() - TRAILER_BYTES, sound.limit())
                                : ManifestFile.seal(ByteString.copyFrom(
                                        mutator.edit(message, Outlines::protobuf, Outlines::protobuf)))));
    }

    @Test
    void deletionFiles() {
        List<String> names = List.of(file("_deletions/", ".arrow"), file("_deletions/", ".bin"));
        Fuzz.run(100, mutator -> {
            String name = mutator.pick(names);
            byte[] sound = FILES.get(name);
            int end = name.endsWith(".bin") ? 32 : sound.length;
            check(name, mutator.oneIn(5) ? mutator.edit(sound) : mutator.overwrite(sound, 0, end));
        });
    }

    @Test
    void tags() {
        String name = file("_refs/tags/", "last.json");
        Fuzz.run(
                200,
                mutator -> check(
                        name,
                        mutator.edit(new String(FILES.get(name), UTF_8), JSON_WORDS)
                                .getBytes(UTF_8)));
    }

    private static String file(String directory, String end) {
        return FILES.keySet().stream()
                .filter(name -> name.startsWith(DATASET + directory) && name.endsWith(end))
                .findFirst()
                .orElseThrow();
    }

    /** What an import accepts must make a table whose metadata reads back, in a session that has cached none. */
    private static void check(String name, byte[] content) throws Exception {
        SortedMap<String, byte[]> files = new TreeMap<>(FILES);
        files.put(name, content);
        try (Sandbox sandbox = new Sandbox(files)) {
            Fuzz.within(
                    HEAP_BYTES,
                    () -> sandbox.session()
                            .importTable(
                                    "memory://table",
                                    "memory://dataset",
                                    ImportOptions.defaults().withTag("last")));
            files = sandbox.files();
        }
        try (Sandbox sandbox = new Sandbox(files)) {
            assertThatCode(() -> {
                        Snapshot first =
                                sandbox.session().open("memory://table").latest();
                        assertThat(first.scan()
                                        .tasks()
                                        .mapToLong(ScanTask::rows)
                                        .sum())
                                .isEqualTo(first.rowCount());
                    })
                    .doesNotThrowAnyException();
        }
    }
}
