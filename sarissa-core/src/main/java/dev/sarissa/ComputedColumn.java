package dev.sarissa;

import java.util.List;
import java.util.Optional;

/**
 * How a column is computed, as its last backfill has recorded it. Code is never stored.
 *
 * @param name the column
 * @param inputs the columns that its function reads, by their present names. A dropped one has the name that it had
 * @param outputs the columns that one call of the function writes, this one among them
 * @param functionVersion {@code 1}, until a backfill gives another
 * @param description what {@link JobBuilder#describedAs} recorded, or an empty text
 * @param sql the function's text, if it is SQL
 * @param dialect whose SQL that is, such as {@code duckdb} or {@code spark}; otherwise an empty text
 * @param filter the predicate that chooses the rows to compute, if there is one
 * @param droppedInputs the inputs, and the columns of the filter, that the table no longer has. With any of them, the
 *     values stay and can no longer be refreshed
 */
public record ComputedColumn(
        String name,
        List<String> inputs,
        List<String> outputs,
        String functionVersion,
        String description,
        Optional<String> sql,
        String dialect,
        Optional<String> filter,
        List<String> droppedInputs) {}
