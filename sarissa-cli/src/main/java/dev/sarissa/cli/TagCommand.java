package dev.sarissa.cli;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "tag", description = "Name a version and keep it from cleanup.")
final class TagCommand extends TableAction {
    @Parameters(index = "1", paramLabel = "NAME", description = "The tag.")
    private String name = "";

    @Option(names = "--version", paramLabel = "N", description = "The version to name. Default: the latest.")
    private @Nullable Long version;

    @Option(names = "--delete", description = "Remove the tag.")
    private boolean delete;

    @Override
    void run(Context context, Table table) {
        if (delete && version != null) {
            throw new InvalidInputException("--delete removes a tag whatever it names. Leave --version out.");
        } else if (delete) {
            context.field("version", table.deleteTag(name).version());
            context.say("Removed tag '%s'.".formatted(name));
            return;
        }
        long tagged = version != null ? version : table.latest().version();
        context.field("version", table.tag(name, tagged).version()).field("tagged_version", tagged);
        context.say("Tagged version %d as '%s'.".formatted(tagged, name));
    }
}
