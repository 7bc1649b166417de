package dev.sarissa;

import java.util.List;
import java.util.Optional;

/**
 * What an import made.
 *
 * @param table the new table
 * @param lanceVersion the version of the dataset that was imported
 * @param lanceTag the tag that was added to the dataset, which the table needs; empty after a copy
 * @param warnings a sentence or two for each thing that was not carried over as it was
 */
public record ImportReport(Table table, long lanceVersion, Optional<String> lanceTag, List<String> warnings) {}
