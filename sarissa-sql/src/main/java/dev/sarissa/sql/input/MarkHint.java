package dev.sarissa.sql.input;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a file as a whole says about its decimal mark.
 *
 * @param proven the mark that some column must have and no column contradicts
 */
record MarkHint(char delimiter, boolean oneColumn, @Nullable Character proven) {
    /** For text that is not delimited. */
    static final MarkHint NONE = new MarkHint(',', false, null);

    static MarkHint of(char delimiter, List<NumberProfile> columns) {
        Set<Character> marks = new HashSet<>();
        for (NumberProfile column : columns) {
            Character mark = column.onlyMark();
            if (mark != null && mark != delimiter) {
                marks.add(mark);
            }
        }
        return new MarkHint(
                delimiter,
                columns.size() == 1,
                marks.size() == 1 ? marks.iterator().next() : null);
    }
}
