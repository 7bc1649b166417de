package dev.sarissa.frozen;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.BatchFunction;
import dev.sarissa.ColumnStatus;
import dev.sarissa.ComputedColumn;
import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.TestSessions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * A copy of a table that a release wrote. The archive is never changed or regenerated: it stands for the tables
 * that users have. A new format feature gets an archive of its own.
 *
 * <p>It holds the {@code table}, any Lance {@code dataset} that was imported or {@code creation} that was killed, and what
 * is {@code expected} of them.
 */
final class FrozenTable implements AutoCloseable {
    enum Release {
        FIRST("format-1.zip", "ef25ea40adf9e1e19e60019e09d75cf4774b81d8f80663728ef433eec4ad26e7"),
        SECOND("release-0.2.0.zip", "16ef252f378b21d5778b52a2a251e9501f15c1bdea23587ae3cc3e2e1c883e9a"),
        SECOND_JOBS("release-0.2.0-jobs.zip", "9a7a88b3a3e3d7efcc828e9588bace60481fdbd13b97c5c6525f9636068e577f");

        private final String archive;
        private final String sha256;

        Release(String archive, String sha256) {
            this.archive = archive;
            this.sha256 = sha256;
        }
    }

    /** Imported files are named by their absolute place, which is redirected to the copy. */
    private static final String DATASET_AS_IMPORTED = "/tmp/sarissa-sample/dataset/data";

    final Path directory;
    final Session session;
    final Table table;

    FrozenTable(Release release, Path directory) throws IOException, NoSuchAlgorithmException {
        this.directory = directory;
        unpack(release);
        SessionOptions options = SessionOptions.defaults();
        session = TestSessions.through(options, this::inCopy);
        table = session.open(directory.resolve("table").toString());
    }

    private ObjectStore inCopy(ObjectStore store) {
        if (store.location().endsWith(DATASET_AS_IMPORTED)) {
            return new LocalStore(directory.resolve("dataset/data"));
        }
        assertThat(store.location())
                .containsPattern(Pattern.quote(directory.getFileName() + "/") + "(table|creation)$");
        return store;
    }

    private void unpack(Release release) throws IOException, NoSuchAlgorithmException {
        byte[] archive;
        try (InputStream in = FrozenTable.class.getResourceAsStream("/frozen/" + release.archive)) {
            archive = in.readAllBytes();
        }
        assertThat(HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(archive)))
                .as("The frozen table must not change")
                .isEqualTo(release.sha256);
        try (ZipInputStream entries = new ZipInputStream(new ByteArrayInputStream(archive))) {
            for (ZipEntry entry = entries.getNextEntry(); entry != null; entry = entries.getNextEntry()) {
                Path file = directory.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(entries, file);
            }
        }
    }

    List<String> expected(Object name) throws IOException {
        return Files.readAllLines(directory.resolve("expected/" + name + ".txt"));
    }

    /** The names of the columns, and then each row, with the bytes of its values in hexadecimal. */
    static List<String> lines(Snapshot version) {
        List<String> columns = new ArrayList<>(List.of(Scan.ROW_ID, Scan.ROW_ADDRESS));
        version.schema().getFields().forEach(field -> columns.add(field.getName()));
        List<String> lines = new ArrayList<>(List.of(columns.toString()));
        Longs.exactRows(version.scan().select(columns)).forEach(row -> lines.add(row.toString()));
        return lines;
    }

    ArrowReader row(long id) {
        return Longs.reader(Longs.batch(session.allocator(), 1, row -> id, "id", "x"), session.allocator());
    }

    BatchFunction compute(String output, LongUnaryOperator function) {
        return input -> Longs.batch(
                session.allocator(),
                input.getRowCount(),
                row -> function.applyAsLong((Long) input.getVector(0).getObject(row)),
                output);
    }

    /** What a version knows of each computed column: its definition, the rows in each state, and its errors. */
    static List<String> states(Snapshot version) throws IOException {
        List<String> lines = new ArrayList<>();
        for (ColumnStatus status : version.status()) {
            ComputedColumn column = status.column();
            lines.add(List.of(
                            column.name(),
                            column.inputs(),
                            column.outputs(),
                            column.droppedInputs(),
                            column.functionVersion(),
                            column.description(),
                            column.dialect(),
                            column.sql().orElse(""),
                            column.filter().orElse(""))
                    .toString());
            lines.add(List.of(
                            status.fresh(),
                            status.missing(),
                            status.stale(),
                            status.waiting(),
                            status.failed(),
                            status.excluded())
                    .toString());
            for (String test : List.of("is_fresh", "is_stale")) {
                Scan rows = version.scan().where(test + "(" + column.name() + ")");
                lines.add(Longs.values(rows.select(Scan.ROW_ID)).toString());
            }
            try (ArrowReader errors = version.errors(column.name())) {
                lines.add(RandomBatches.rows(errors).toString());
            }
        }
        return lines;
    }

    /** Each change of each retained version, newest first. */
    static List<String> history(Table table) {
        return table.history()
                .flatMap(version -> version.changes().stream()
                        .map(change -> List.of(
                                        version.number(),
                                        version.time(),
                                        change.operation(),
                                        change.detail(),
                                        change.rows(),
                                        change.author())
                                .toString()))
                .toList();
    }

    @Override
    public void close() {
        session.close();
    }
}
