package dev.sarissa.server.internal.service;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.IndexType;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Table;
import dev.sarissa.types.PlainTypes;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;

/** The actions that change a table's columns and their indexes. */
record ColumnActions(Catalog catalog) {
    ObjectNode add(Request request) {
        Table table = catalog.keyed(request.allow("table", "schema", "key"));
        List<Field> fields = request.schema("schema").getFields();

        if (fields.size() != 1 || fields.get(0).getName() == null) {
            throw new InvalidInputException("The field 'schema' must have one column, with a name.");
        }
        catalog.grant().requireColumns(List.of(fields.get(0).getName()));
        return Json.of(table.addColumn(PlainTypes.ofSerialized(fields.get(0))));
    }

    ObjectNode rename(Request request) {
        Table table = catalog.keyed(request.allow("table", "column", "name", "key"));
        return Json.of(table.renameColumn(own(request, "column"), own(request, "name")));
    }

    ObjectNode drop(Request request) {
        return Json.of(catalog.keyed(request.allow("table", "column", "key")).dropColumn(own(request, "column")));
    }

    ObjectNode createIndex(Request request) {
        return Json.of(indexed(request).createIndex(own(request, "column"), type(request)));
    }

    ObjectNode dropIndex(Request request) {
        return Json.of(indexed(request).dropIndex(own(request, "column"), type(request)));
    }

    /** The column that a field names, which the caller may write. */
    private String own(Request request, String field) {
        String column = request.text(field);
        catalog.grant().requireColumns(List.of(column));
        return column;
    }

    private Table indexed(Request request) {
        return catalog.open(request.allow("table", "column", "type"));
    }

    private static IndexType type(Request request) {
        return request.choice("type", List.of(IndexType.values()), IndexType::word)
                .orElseThrow(() -> Request.missing("type"));
    }
}
