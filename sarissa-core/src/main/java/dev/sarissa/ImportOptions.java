package dev.sarissa;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Immutable settings for {@link Session#importTable}.
 *
 * @param version see {@link #withVersion}
 * @param tag see {@link #withTag}
 * @param columns see {@link #withColumns}. It is empty for all columns
 * @param copy see {@link #withCopy}
 * @param tableOptions see {@link #withTableOptions}
 * @param maxChecksumBytes see {@link #withMaxChecksumBytes}
 */
public record ImportOptions(
        OptionalLong version,
        Optional<String> tag,
        List<String> columns,
        boolean copy,
        TableOptions tableOptions,
        long maxChecksumBytes) {
    /** Refuses settings that no import can have. */
    public ImportOptions {
        version.ifPresent(number -> Require.positive("The version", number));
        Require.between("The bytes to checksum", maxChecksumBytes, 0, Long.MAX_VALUE);
        if (!tableOptions.clusterColumns().isEmpty()) {
            throw new InvalidInputException(
                    "An imported table keeps the dataset's fragments, so it cannot have cluster columns.");
        }
        columns = List.copyOf(columns);
    }

    /** All columns of the dataset's latest version, with no data copied, and block checksums for up to 16 GiB. */
    public static ImportOptions defaults() {
        return new ImportOptions(
                OptionalLong.empty(), Optional.empty(), List.of(), false, TableOptions.defaults(), 16L << 30);
    }

    /** Imports this version of the dataset, in place of any tag. */
    public ImportOptions withVersion(long number) {
        return new ImportOptions(
                OptionalLong.of(number), Optional.empty(), columns, copy, tableOptions, maxChecksumBytes);
    }

    /** Imports the version that a tag of the dataset names, in place of any number. */
    public ImportOptions withTag(String name) {
        return new ImportOptions(
                OptionalLong.empty(), Optional.of(name), columns, copy, tableOptions, maxChecksumBytes);
    }

    /** Imports only these columns, in this order. The others may be of kinds that a table cannot hold. */
    public ImportOptions withColumns(List<String> names) {
        if (names.isEmpty() || new HashSet<>(names).size() < names.size()) {
            throw new InvalidInputException(
                    "Cannot import the columns %s. Name at least one, and each only once.".formatted(names));
        }
        return new ImportOptions(version, tag, names, copy, tableOptions, maxChecksumBytes);
    }

    /**
     * Whether to write the rows into files of the table's own. The dataset is then only read, and may go. A dataset in
     * Lance's legacy format can only be copied.
     */
    public ImportOptions withCopy(boolean copies) {
        return new ImportOptions(version, tag, columns, copies, tableOptions, maxChecksumBytes);
    }

    /** The settings of the new table, which cannot have cluster columns. */
    public ImportOptions withTableOptions(TableOptions options) {
        return new ImportOptions(version, tag, columns, copy, options, maxChecksumBytes);
    }

    /**
     * If the dataset's files have at most this many bytes, the import reads them all and records their block checksums.
     * Otherwise it reads none, and warns that {@link Table#checksum} is still to do.
     */
    public ImportOptions withMaxChecksumBytes(long bytes) {
        return new ImportOptions(version, tag, columns, copy, tableOptions, bytes);
    }
}
