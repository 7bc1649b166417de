package dev.sarissa.spark.internal.write;

import dev.sarissa.ConflictException;
import dev.sarissa.NewFragment;
import dev.sarissa.spark.internal.read.Source;
import dev.sarissa.work.RowEditor;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * What a statement's commit needs from its plan, which Spark does not show to a connector.
 *
 * @param keys the columns by which a merge has found that its new rows are absent
 * @param joined the other columns of its {@code ON} clause
 * @param otherInputs the table's columns that it reads in its source or in subqueries
 * @param onConflict throws the conflict, or does the statement's work again
 */
public record EditTerms(
        List<String> keys, List<String> joined, List<String> otherInputs, Consumer<ConflictException> onConflict) {
    /** The terms of a statement whose plan the session extension has not seen. */
    public static final EditTerms UNKNOWN = new EditTerms(List.of(), List.of(), List.of(), conflict -> {
        throw conflict;
    });

    public boolean areKnown() {
        return !equals(UNKNOWN);
    }

    void commit(Source read, Collection<String> inputs, List<RowEditor.Result> edits, List<NewFragment> inserted) {
        List<String> allInputs =
                Stream.concat(inputs.stream(), otherInputs.stream()).distinct().toList();
        try {
            read.table().edit(read.snapshot(), allInputs, edits, inserted, keys, joined);
        } catch (ConflictException e) {
            onConflict.accept(e);
        }
    }
}
