package dev.sarissa.internal.scan;

import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.model.Values;
import java.util.ArrayList;
import java.util.List;

/** The rows that a snapshot shows: those of a version, perhaps with staged work laid over them. */
public interface RowSource {
    RootContent content();

    /** Whether the rows are exactly those of the version, so that its counts hold for them. */
    default boolean isCommitted() {
        return this instanceof Committed;
    }

    /** Whether a column may show values that the version lacks, and that its bounds therefore do not cover. */
    default boolean isStaged(int fieldId) {
        return false;
    }

    default TableSchema schema() {
        return content().schema();
    }

    FragmentSlice slice(long fragmentId, Fragment fragment, List<Column> columns);

    /** A version as it was committed. */
    record Committed(RootContent content) implements RowSource {

        @Override
        public FragmentSlice slice(long fragmentId, Fragment fragment, List<Column> columns) {
            List<List<Values>> layers = new ArrayList<>(columns.size());
            columns.forEach(column -> layers.add(content.layers(column.id(), fragmentId, fragment)));
            return new FragmentSlice(fragmentId, fragment.rows(), fragment.deleted(), layers);
        }
    }
}
