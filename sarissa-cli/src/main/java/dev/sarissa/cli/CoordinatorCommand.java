package dev.sarissa.cli;

import dev.sarissa.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "coordinator", description = "Show or switch what orders a table's commits.")
final class CoordinatorCommand extends TableAction {
    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "URL|storage",
            description = "postgresql://host:port/database, or 'storage' for the store's own conditional put.")
    private @Nullable String target;

    @Override
    void run(Context context, Table table) {
        long version = target == null
                ? table.latest().version()
                : table.switchCoordinator(target).version();
        String coordinator = table.coordinator();
        context.field("version", version).field("coordinator", coordinator);
        context.say(
                target == null
                        ? coordinator
                        : "Commits go through %s, as of version %d.".formatted(coordinator, version));
    }
}
