package dev.sarissa.cli;

import dev.sarissa.Commit;
import dev.sarissa.CompactionReport;
import dev.sarissa.SessionOptions;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.cli.internal.corpus.Corpus;
import dev.sarissa.cli.internal.corpus.CorpusColumn;
import dev.sarissa.cli.internal.corpus.Passages;
import dev.sarissa.cli.internal.corpus.TenWriters;
import dev.sarissa.sql.value.SqlTypes;
import dev.sarissa.sql.value.Texts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;

/** Runs {@link TenWriters} on a small table, and tells what happens. Every figure is measured in the same run. */
final class Demo implements TenWriters.Listener {
    static final String TABLE = "docs";

    /** From this size on, the table has an image of 5 MB. */
    static final int ROWS_MIN = 100;

    private final Context context;
    private final Path directory;
    private final int rows;
    private final long start = System.nanoTime();

    Demo(Context context, Path directory, int rows) {
        this.context = context;
        this.directory = directory;
        this.rows = rows;
    }

    void run() throws IOException {
        TenWriters writers = new TenWriters(new Corpus(Passages.ofManual()), SessionOptions.defaults(), this);
        Table table = writers.load(context.session(), directory.resolve(TABLE).toString(), rows);
        Snapshot loaded = table.latest();
        say("Loaded %s of text and images: %s in %s."
                .formatted(
                        Texts.count(rows, "row"),
                        Units.bytes(loaded.columnUsage().get(0).fileBytes()),
                        Texts.count(loaded.fragmentCount(), "fragment")));
        say("Ten writers, each with a session of its own, begin a column each.");
        long computed = writers.fill(table);
        writers.check(table, rows);
        say("Read back all %s, and every value is right.".formatted(Texts.count(rows, "row")));
        long cells = (long) rows * CorpusColumn.COMPUTED.size();
        say("The writers computed %s for %s: %d were computed twice."
                .formatted(Texts.count(computed, "value"), Texts.count(cells, "cell"), computed - cells));
        context.field("version", table.latest().version())
                .field("rows", rows)
                .field("columns_filled", CorpusColumn.COMPUTED.size())
                .field("computed_values", computed)
                .field("recomputed_values", computed - cells)
                .field("seconds", seconds());
    }

    @Override
    public void halfway(long computedValues, int publishers) {
        say("They are halfway, with %s. %d have published theirs, and the others only staged them."
                .formatted(Texts.count(computedValues, "value"), publishers));
    }

    @Override
    public void compacted(CompactionReport report) {
        say("A compaction rewrites the table under them: %s become %d in version %d."
                .formatted(
                        Texts.count(report.fragmentsRemoved(), "fragment"), report.fragmentsAdded(), report.version()));
    }

    @Override
    public void published(CorpusColumn column, Commit commit, Duration time, long metadataBytes) {
        say("%-11s %-12s is whole in version %2d, published in %4d ms with %8s of metadata."
                .formatted(
                        column.columnName(),
                        type(column),
                        commit.version(),
                        time.toMillis(),
                        Units.bytes(metadataBytes)));
    }

    /** A struct's fields would not fit on the line. */
    private static String type(CorpusColumn column) {
        return SqlTypes.name(column.field()).replaceFirst("\\(.*", "");
    }

    private double seconds() {
        return (System.nanoTime() - start) / 1e9;
    }

    private synchronized void say(String line) {
        context.say(String.format(Locale.ROOT, "%5.1f s  %s", seconds(), line));
    }
}
