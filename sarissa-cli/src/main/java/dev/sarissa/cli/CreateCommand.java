package dev.sarissa.cli;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Snapshot;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.sql.value.Texts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "create", description = "Make a table from files.")
final class CreateCommand implements Subcommand {
    @Mixin
    private LoadOptions load = new LoadOptions();

    @Option(
            names = "--cluster-by",
            paramLabel = "COL",
            description = "Give each fragment one value of this column. Can be repeated.")
    private List<String> clusterColumns = new ArrayList<>();

    @Option(
            names = "--max-node-bytes",
            paramLabel = "SIZE",
            converter = Units.Size.class,
            description = "The size at which a metadata leaf splits.")
    private long maxNodeBytes = TableOptions.defaults().maxNodeBytes();

    @Option(names = "--max-children-per-node", paramLabel = "N", description = "The fanout of the metadata trees.")
    private int maxChildrenPerNode = TableOptions.defaults().maxChildrenPerNode();

    @Option(
            names = "--coordinator",
            paramLabel = "URL",
            description = "Order commits through postgresql://host:port/database. Default: the store, if it can.")
    private @Nullable String coordinator;

    @Override
    public void run(Context context) throws IOException {
        String location = load.location();
        WriteOptions writeOptions = load.writeOptions();
        TableOptions options = TableOptions.defaults()
                .withMaxNodeBytes((int) Math.min(maxNodeBytes, Integer.MAX_VALUE))
                .withMaxChildrenPerNode(maxChildrenPerNode)
                .withClusterColumns(clusterColumns);
        if (coordinator != null) {
            options = options.withCoordinator(coordinator);
        }
        if (context.session().exists(location)) {
            throw new InvalidInputException(
                    "There is already a table at '%s'. Use 'sarissa append' or 'sarissa overwrite', or choose another place."
                            .formatted(location));
        }
        Snapshot first;
        try (ArrowReader rows = load.open(context, null)) {
            first = context.session()
                    .createTable(location, rows, options, writeOptions)
                    .latest();
        }
        context.field("version", first.version())
                .field("rows", first.rowCount())
                .field("fragments", first.fragmentCount());
        context.say("Created %s: %s and %s in %s."
                .formatted(
                        location,
                        Texts.count(first.rowCount(), "row"),
                        Texts.count(first.schema().getFields().size(), "column"),
                        Texts.count(first.fragmentCount(), "fragment")));
    }
}
