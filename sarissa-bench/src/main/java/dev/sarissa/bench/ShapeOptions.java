package dev.sarissa.bench;

import dev.sarissa.TableOptions;
import picocli.CommandLine.Option;

/** The options that shape Sarissa's metadata trees. */
final class ShapeOptions {
    @Option(names = "--max-node-bytes", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
    int maxNodeBytes = TableOptions.defaults().maxNodeBytes();

    @Option(names = "--max-children-per-node", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
    int maxChildrenPerNode = TableOptions.defaults().maxChildrenPerNode();

    TableOptions tableOptions() {
        return TableOptions.defaults().withMaxNodeBytes(maxNodeBytes).withMaxChildrenPerNode(maxChildrenPerNode);
    }
}
