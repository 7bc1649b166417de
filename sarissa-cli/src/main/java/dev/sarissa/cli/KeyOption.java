package dev.sarissa.cli;

import dev.sarissa.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that makes a change safe to repeat. */
final class KeyOption {
    @Option(
            names = "--key",
            paramLabel = "KEY",
            description = "Apply once: repeating a change with the same key changes nothing.")
    private @Nullable String key;

    Table applyTo(Table table) {
        return key == null ? table : table.withKey(key);
    }
}
