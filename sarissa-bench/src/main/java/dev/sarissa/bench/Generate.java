package dev.sarissa.bench;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.bench.fixture.SharedFiles;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.internal.metadata.model.WrittenFile;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Makes a large table that can really be read, and is small on disk because its fragments share files. */
@Command(
        name = "generate",
        description = "Makes a large table to try things on. Its fragments share a few real files, so values repeat.",
        sortOptions = false)
final class Generate implements Runnable {
    @Parameters(paramLabel = "TABLE", description = "Where to create it.")
    String location = "";

    @Option(names = "--fragments", paramLabel = "N", required = true, description = "The number of fragments.")
    int fragments;

    @Option(names = "--columns", paramLabel = "C", required = true, description = "Columns c1 to cC, beside id.")
    int columns;

    @Option(names = "--rows-per-fragment", paramLabel = "R", description = "Default: ${DEFAULT-VALUE}.")
    int rows = 1000;

    @Mixin
    ShapeOptions shape = new ShapeOptions();

    @Override
    public void run() {
        if (fragments < 1 || rows < 1 || columns < 0) {
            throw new InvalidInputException(
                    "--fragments and --rows-per-fragment must be at least 1, and --columns at least 0.");
        }
        long start = System.nanoTime();
        try (Session session = Session.create()) {
            Table table = session.createTable(location, Synthetic.schema(columns), shape.tableOptions());
            try {
                populate(table);
            } catch (RuntimeException e) {
                session.dropTable(location);
                throw e;
            }
            System.out.printf(
                    "Made %s in %s: %s rows in %s fragments, with %s of metadata.%n",
                    table.location(),
                    Text.seconds(Stopwatch.secondsSince(start)),
                    Text.number((double) table.latest().rowCount()),
                    Text.number(fragments),
                    Text.bytes((double) session.io().bytesWritten()));
        }
    }

    /** Column {@code cN} holds {@code id + N}. */
    private void populate(Table table) {
        List<Field> fields = Synthetic.schema(columns).getFields();
        SharedFiles.append(table, fragments, SharedFiles.counting(table, fields.get(0), 0, fragments, rows));
        for (int column = 1; column <= columns; column++) {
            List<WrittenFile> files = SharedFiles.counting(table, fields.get(column), column, fragments, rows);
            Synthetic.fill(table, Synthetic.column(column), fragments, id -> files.get((int) (id % files.size())));
        }
    }
}
