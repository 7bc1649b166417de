package dev.sarissa.internal.computed;

import static java.util.Objects.requireNonNull;

import dev.sarissa.ConflictException;
import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.StateTest;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.proto.TaggedProtos.FilterFields;
import dev.sarissa.internal.metadata.proto.TaggedProtos.NamedField;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The filters of jobs and definitions. Each keeps the names that its columns had, and so outlives their renames. */
public final class RowFilters {
    private RowFilters() {}

    /** Checks a predicate against a table's columns. */
    public static FilterFields record(String predicate, TableSchema schema) {
        TableSchema columns = schema.withRowColumns();
        FilterFields.Builder fields = FilterFields.newBuilder().setPredicate(predicate);
        for (Column read : Filter.parse(predicate, columns.columns()).columns()) {
            Column named = requireNonNull(columns.find(StateTest.subjectOf(read.id())));
            fields.addColumns(NamedField.newBuilder().setId(read.id()).setName(named.name()));
        }
        return fields.build();
    }

    /** Reads a recorded filter over a later schema. It is a conflict if one of its columns has been dropped. */
    public static Filter bind(FilterFields fields, TableSchema schema) {
        TableSchema now = schema.withRowColumns();
        Map<Integer, Column> columns = new LinkedHashMap<>();
        for (NamedField field : fields.getColumnsList()) {
            Column column = now.find(StateTest.subjectOf(field.getId()));
            if (column == null) {
                throw new ConflictException("The column '%s' of the filter %s has been dropped. Give another filter."
                        .formatted(field.getName(), fields.getPredicate()));
            }
            columns.put(column.id(), column.named(field.getName()));
        }
        return Filter.parse(fields.getPredicate(), List.copyOf(columns.values()));
    }

    /** Whether its verdict on a row holds until one of its columns is written. A row's address or state changes unseen. */
    public static boolean isLasting(FilterFields fields) {
        return fields.getColumnsList().stream().allMatch(field -> field.getId() >= Column.ROW_ID.id());
    }
}
