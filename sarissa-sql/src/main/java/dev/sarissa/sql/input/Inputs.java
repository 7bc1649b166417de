package dev.sarissa.sql.input;

import static java.util.Objects.requireNonNull;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.input.InputSource.Target;
import dev.sarissa.sql.value.BadValueException;
import dev.sarissa.sql.value.ValueSetter;
import dev.sarissa.types.KnownSchemaReader;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * The rows of several files, one file after another, under one schema. Every failure to read them is an {@link
 * InvalidInputException} that names the file.
 */
public final class Inputs extends KnownSchemaReader {
    private final Load load;
    private final ColumnPlan plan;
    private final Deque<InputSource> remaining;
    private final NavigableMap<Long, InputSource> byFirstRow = new TreeMap<>();
    private InputSource.@Nullable Pass pass;
    private List<Target> targets = List.of();
    private long rowsRead;

    private Inputs(Load load, List<InputSource> sources, ColumnPlan plan) {
        super(load.allocator, plan.schema());
        this.load = load;
        this.plan = plan;
        this.remaining = new ArrayDeque<>(sources);
    }

    /**
     * Finds the files and learns their columns. It closes {@code load}.
     *
     * @param arguments files, folders, globs, or {@code -} for {@code stdin}
     */
    public static Inputs open(List<String> arguments, InputStream stdin, Load load) throws IOException {
        List<Field> declared = load.options.declaredTypes();
        try {
            List<InputFile> files = new ArrayList<>();
            for (String argument : arguments) {
                files.addAll(new InputFinder(load).expand(argument, stdin));
            }
            List<InputSource> sources =
                    files.stream().map(file -> file.reading(() -> source(file))).toList();
            return new Inputs(load, sources, new ColumnPlan(sources, load.destination, declared));
        } catch (IOException | RuntimeException e) {
            load.close();
            throw e;
        }
    }

    private static InputSource source(InputFile file) throws IOException, SQLException {
        InputFormat format = file.format();
        if (format == InputFormat.PARQUET) {
            return TypedSource.parquet(file.seekable());
        } else if (format == InputFormat.ARROW) {
            return TypedSource.arrow(file.seekable());
        }
        boolean looksLikeJson = file.text().start().replaceAll("\\s", "").matches("(?s)\\[?\\{[\"}].*");
        boolean json = format == null ? looksLikeJson : format == InputFormat.JSONL;
        return json ? JsonRows.source(file) : CsvRows.source(file, format == InputFormat.TSV);
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        VectorSchemaRoot root = getVectorSchemaRoot();
        for (; !remaining.isEmpty(); remaining.remove()) {
            root.clear();
            int rows = remaining.element().file().reading(() -> fill(remaining.element(), root));
            if (rows > 0) {
                root.setRowCount(rows);
                rowsRead += rows;
                return true;
            }
            closePass();
        }
        return false;
    }

    /** Words the file and line of a row that has been read, given the number of rows before it in all the files. */
    public String placeOf(long row) {
        Map.Entry<Long, InputSource> start = requireNonNull(byFirstRow.floorEntry(row));
        InputFile file = start.getValue().file();
        return file.name() + ", " + file.reading(() -> start.getValue().placeOf(row - start.getKey()));
    }

    private int fill(InputSource source, VectorSchemaRoot root) throws IOException, SQLException {
        if (pass == null) {
            targets = plan.targets(source, root);
            pass = source.open(targets.stream().filter(Target::isInFile).toList());
            byFirstRow.put(rowsRead, source);
        }
        // A column that this file lacks stays as allocated: all null.
        long typed = targets.stream().filter(each -> each.source().isTyped()).count();
        if (typed < root.getFieldVectors().size()) {
            root.allocateNew();
        }
        int rows = pass.next().get();
        targets.stream()
                .filter(target -> !target.isInFile())
                .forEach(target -> fillFromFolder(source.file(), target, rows));
        return rows;
    }

    private void fillFromFolder(InputFile file, Target target, int rows) {
        String value = Partition.of(file.below()).values().get(target.source().name());
        ValueSetter writer = load.options.writer(target.declared());
        try {
            for (int row = 0; row < rows; row++) {
                writer.set(target.vector(), target.field(), row, value);
            }
        } catch (BadValueException e) {
            throw file.error("by the name of its folder, %s", target.explain(e));
        }
    }

    private void closePass() throws IOException {
        if (pass != null) {
            pass.reader().close();
            pass = null;
        }
    }

    @Override
    protected void closeReadSource() throws IOException {
        try (load) {
            closePass();
        }
    }
}
