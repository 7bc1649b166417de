package dev.sarissa.sql.input;

import static java.util.Objects.requireNonNull;

import dev.sarissa.InvalidInputException;
import dev.sarissa.SarissaException;
import dev.sarissa.sql.input.InputSource.Target;
import dev.sarissa.sql.internal.ParquetFiles;
import dev.sarissa.sql.value.BadValueException;
import dev.sarissa.sql.value.ValueSetter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The rows of several files, one file after another, under one schema. Every failure to read them is an {@link
 * InvalidInputException} that names the file.
 */
public final class Inputs extends ArrowReader {
    private static final int WARNINGS_MAX = 20;

    private final InputOptions options;
    private final Consumer<String> warnings;
    private final InputPaths paths;
    private final Deque<InputSource> remaining = new ArrayDeque<>();
    private final NavigableMap<Long, InputSource> byFirstRow = new TreeMap<>();
    private @Nullable ColumnPlan plan;
    private @Nullable ParquetFiles parquet;
    private InputSource.@Nullable Pass batches;
    private List<Target> targets = List.of();
    private long rowsRead;
    private int warned;

    private Inputs(InputOptions options, InputStream stdin, Consumer<String> warnings, BufferAllocator allocator) {
        super(allocator);
        this.options = options;
        this.warnings = warnings;
        this.paths = new InputPaths(stdin, this::warn);
    }

    /**
     * Finds the files and learns their columns.
     *
     * @param arguments files, folders, globs, or {@code -} for {@code stdin}
     */
    public static Inputs open(
            List<String> arguments,
            InputOptions options,
            Destination destination,
            InputStream stdin,
            Consumer<String> warnings,
            BufferAllocator allocator)
            throws IOException {
        List<Field> declared = options.declaredTypes();
        Inputs inputs = new Inputs(options, stdin, warnings, allocator);
        try {
            List<InputFile> files = new ArrayList<>();
            for (String argument : arguments) {
                files.addAll(inputs.paths.expand(argument, options.format() != null));
            }
            for (InputFile file : files) {
                inputs.remaining.add(reading(file, () -> inputs.source(file, destination)));
            }
            inputs.plan = new ColumnPlan(List.copyOf(inputs.remaining), destination, declared);
            return inputs;
        } catch (IOException | RuntimeException e) {
            inputs.close();
            throw e;
        }
    }

    private InputSource source(InputFile file, Destination destination) throws IOException {
        InputFormat found = file.format();
        InputFormat format = options.format() != null ? options.format() : found;
        if (format == InputFormat.PARQUET) {
            parquet = parquet != null ? parquet : new ParquetFiles(allocator);
            return TypedSource.parquet(paths.seekable(file), parquet, options.spelling());
        } else if (format == InputFormat.ARROW) {
            return TypedSource.arrow(paths.seekable(file), allocator, options.spelling());
        }
        TextFile text = TextFile.of(file, options.encoding());
        try {
            if (format == InputFormat.JSONL || (format == null && text.looksLikeJson())) {
                return JsonRows.source(text, options, this::warn);
            }
            return CsvRows.source(text, format == InputFormat.TSV, options, destination, this::warn, warnings);
        } catch (CharacterCodingException e) {
            throw text.undecodable();
        }
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        VectorSchemaRoot root = getVectorSchemaRoot();
        while (!remaining.isEmpty()) {
            root.clear();
            int rows = reading(remaining.element().file(), () -> fill(remaining.element(), root));
            if (rows > 0) {
                root.setRowCount(rows);
                rowsRead += rows;
                return true;
            }
            closeBatches();
            remaining.remove();
        }
        return false;
    }

    /** Words the file and line of a row that has been read, given the number of rows before it in all the files. */
    public String placeOf(long row) {
        Map.Entry<Long, InputSource> start = requireNonNull(byFirstRow.floorEntry(row));
        InputSource source = start.getValue();
        return source.file().name() + ", " + reading(source.file(), () -> source.placeOf(row - start.getKey()));
    }

    private int fill(InputSource source, VectorSchemaRoot root) throws IOException {
        if (batches == null) {
            targets = requireNonNull(plan).targets(source, root);
            batches = source.open(targets.stream()
                    .filter(target -> !target.source().isOfFolder())
                    .toList());
            byFirstRow.put(rowsRead, source);
        }
        // A column that this file lacks stays as allocated: all null.
        if (targets.size() < root.getFieldVectors().size()
                || !targets.stream().allMatch(target -> target.source().isTyped())) {
            root.allocateNew();
        }
        int rows = batches.next().get();
        targets.stream()
                .filter(target -> target.source().isOfFolder())
                .forEach(target -> fillFromFolder(source.file(), target, rows));
        return rows;
    }

    private void fillFromFolder(InputFile file, Target target, int rows) {
        String value = file.partition().values().get(target.source().name());
        ValueSetter writer = new ValueSetter(options.spelling(), target.declared());
        try {
            for (int row = 0; row < rows; row++) {
                writer.set(target.vector(), target.field(), row, value);
            }
        } catch (BadValueException e) {
            throw file.error("by the name of its folder, " + target.explain(e));
        }
    }

    /** Arrow's readers meet damage with unchecked exceptions of many types. */
    private static <T> T reading(InputFile file, Callable<T> step) {
        try {
            return step.call();
        } catch (SarissaException e) {
            throw e;
        } catch (Exception e) {
            throw file.unreadable(e);
        }
    }

    /** Warnings about rows that are left out do not come this way, so that the limit never hides one. */
    private void warn(String warning) {
        if (++warned <= WARNINGS_MAX) {
            warnings.accept(warning);
        } else if (warned == WARNINGS_MAX + 1) {
            warnings.accept("There are further warnings, which are not shown.");
        }
    }

    private void closeBatches() throws IOException {
        if (batches != null) {
            batches.reader().close();
            batches = null;
        }
    }

    @Override
    public long bytesRead() {
        return 0;
    }

    @Override
    protected Schema readSchema() {
        return requireNonNull(plan).schema();
    }

    @Override
    protected void closeReadSource() throws IOException {
        try (paths) {
            closeBatches();
            if (parquet != null) {
                parquet.close();
            }
        }
    }
}
