package dev.sarissa;

import java.util.Optional;
import java.util.OptionalLong;

/** Immutable settings for {@link Session#importTable}. */
public final class ImportOptions {
    private final OptionalLong version;
    private final Optional<String> tag;
    private final boolean copy;
    private final TableOptions tableOptions;

    private ImportOptions(OptionalLong version, Optional<String> tag, boolean copy, TableOptions tableOptions) {
        this.version = version;
        this.tag = tag;
        this.copy = copy;
        this.tableOptions = tableOptions;
    }

    /** The dataset's latest version, with no data copied. */
    public static ImportOptions defaults() {
        return new ImportOptions(OptionalLong.empty(), Optional.empty(), false, TableOptions.defaults());
    }

    /** Imports this version of the dataset, in place of any tag. */
    public ImportOptions withVersion(long number) {
        return new ImportOptions(
                OptionalLong.of(Require.positive("The version", number)), Optional.empty(), copy, tableOptions);
    }

    /** Imports the version that a tag of the dataset names, in place of any number. */
    public ImportOptions withTag(String name) {
        return new ImportOptions(OptionalLong.empty(), Optional.of(name), copy, tableOptions);
    }

    /** Whether to write the rows into files of the table's own. The dataset is then only read, and may go. */
    public ImportOptions withCopy(boolean copies) {
        return new ImportOptions(version, tag, copies, tableOptions);
    }

    /** The settings of the new table, which cannot have cluster columns. */
    public ImportOptions withTableOptions(TableOptions options) {
        if (!options.clusterColumns().isEmpty()) {
            throw new InvalidInputException(
                    "An imported table keeps the dataset's fragments, so it cannot have cluster columns.");
        }
        return new ImportOptions(version, tag, copy, options);
    }

    /** See {@link #withVersion}. */
    public OptionalLong version() {
        return version;
    }

    /** See {@link #withTag}. */
    public Optional<String> tag() {
        return tag;
    }

    /** See {@link #withCopy}. */
    public boolean copy() {
        return copy;
    }

    /** See {@link #withTableOptions}. */
    public TableOptions tableOptions() {
        return tableOptions;
    }
}
