package dev.sarissa;

import java.util.List;
import java.util.Optional;

/**
 * What an export wrote.
 *
 * @param version the version of the table that was exported
 * @param lanceVersion the version that it is in the dataset
 * @param rows its rows
 * @param filesWritten the data files that were written into the dataset; the rest stay where they are
 * @param bytesWritten their size
 * @param pin the tag that keeps the version from cleanup; empty after a copy
 * @param warnings a sentence or two for each thing that Lance shows differently
 */
public record ExportReport(
        long version,
        long lanceVersion,
        long rows,
        long filesWritten,
        long bytesWritten,
        Optional<String> pin,
        List<String> warnings) {}
