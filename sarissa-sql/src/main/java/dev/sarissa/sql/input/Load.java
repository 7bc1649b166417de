package dev.sarissa.sql.input;

import dev.sarissa.sql.internal.ParquetFiles;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/** What the files of one command share. */
public final class Load implements Closeable {
    private static final int WARNINGS_MAX = 20;

    final InputOptions options;
    final Destination destination;
    final BufferAllocator allocator;

    /** Takes the warnings about rows that are left out, so that the limit of {@link #warn} never hides one. */
    final Consumer<String> omissions;

    private final List<File> copies = new ArrayList<>();
    private @Nullable ParquetFiles parquet;
    private int warned;

    public Load(InputOptions options, Destination destination, Consumer<String> warnings, BufferAllocator allocator) {
        options.settle();
        this.options = options;
        this.destination = destination;
        this.omissions = warnings;
        this.allocator = allocator;
    }

    void warn(String warning) {
        if (++warned <= WARNINGS_MAX + 1) {
            omissions.accept(warned <= WARNINGS_MAX ? warning : "There are further warnings, which are not shown.");
        }
    }

    ParquetFiles parquet() {
        parquet = parquet != null ? parquet : new ParquetFiles(allocator);
        return parquet;
    }

    /** Moves a stream into a temporary file that lasts until this is closed. */
    Path copy(InputStream content) throws IOException {
        try (content) {
            File copy = Files.createTempFile("sarissa-", ".input").toFile();
            copy.deleteOnExit();
            copies.add(copy);
            // Files.copy would replace the file by one that others may read.
            FileUtils.copyToFile(content, copy);
            return copy.toPath();
        }
    }

    @Override
    public void close() {
        copies.forEach(FileUtils::deleteQuietly);
        if (parquet != null) {
            parquet.close();
        }
    }
}
