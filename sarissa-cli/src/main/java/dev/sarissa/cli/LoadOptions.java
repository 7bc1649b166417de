package dev.sarissa.cli;

import dev.sarissa.WriteOptions;
import dev.sarissa.sql.input.Destination;
import dev.sarissa.sql.input.InputOptions;
import dev.sarissa.sql.input.Inputs;
import dev.sarissa.sql.input.Load;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments of the commands that load files. */
final class LoadOptions {
    @Parameters(index = "0", paramLabel = "TABLE", description = "A path or URI.")
    private String location = "";

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "FILE",
            description =
                    "Parquet, CSV, TSV, JSON Lines or Arrow files, plain, gzip or zstd; folders; globs; or - for standard input.")
    private List<String> files = new ArrayList<>();

    @Option(
            names = "--rows-per-fragment",
            paramLabel = "N",
            description = "The most rows in a fragment. Default: 1048576.")
    private long rowsPerFragment = WriteOptions.defaults().rowsPerFragment();

    @Mixin
    private InputOptions input = new InputOptions();

    String location() {
        return location;
    }

    WriteOptions writeOptions() {
        return WriteOptions.defaults().withRowsPerFragment(rowsPerFragment);
    }

    /** Opens the files as rows for a table with this schema, or for a new table if it is null. */
    ArrowReader open(Context context, @Nullable Schema table) throws IOException {
        return openFor(context, Destination.rowsOf(table));
    }

    Inputs openFor(Context context, Destination destination) throws IOException {
        Load load =
                new Load(input, destination, context::warn, context.session().allocator());
        return Inputs.open(files, context.console().in(), load);
    }
}
