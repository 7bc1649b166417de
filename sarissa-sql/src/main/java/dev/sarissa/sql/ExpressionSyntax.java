package dev.sarissa.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.sql.internal.DuckDb;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Checks, with DuckDB's own parser, that text is one expression over one row, and finds the names that it uses. */
final class ExpressionSyntax {
    private static final Map<String, String> REFUSED = Map.of(
            "SUBQUERY", "a subquery",
            "WINDOW", "a window function",
            "STAR", "* or COLUMNS",
            "PARAMETER", "a parameter",
            "POSITIONAL_REFERENCE", "a column position");

    private final Assignment assignment;
    private final Set<String> names = new LinkedHashSet<>();

    private ExpressionSyntax(Assignment assignment) {
        this.assignment = assignment;
    }

    /** The names in the expression that can only be columns. */
    static Set<String> columnNames(DuckDb db, Assignment assignment) throws SQLException, IOException {
        ObjectMapper mapper = new ObjectMapper();
        JsonNode parsed = mapper.readTree(serialize(db, assignment.expression()));
        if (parsed.path("error").asBoolean()) {
            throw assignment.refused(
                    parsed.path("error_message").asText().lines().findFirst().orElse("syntax error"), null);
        }
        JsonNode selected = selectList(parsed);
        JsonNode bare = mapper.readTree(serialize(db, "1"));
        selectList(bare);
        // With its select list taken out, the statement must be just like the plainest one.
        if (selected.size() != 1
                || !selected.get(0).path("alias").asText().isEmpty()
                || !withoutPlaces(parsed).equals(withoutPlaces(bare))) {
            throw assignment.refused("it must be one expression, with no alias, clause or further statement", null);
        }
        ExpressionSyntax syntax = new ExpressionSyntax(assignment);
        syntax.visit(selected, Set.of());
        return syntax.names;
    }

    private static String serialize(DuckDb db, String expression) throws SQLException {
        return db.strings("SELECT json_serialize_sql(%s)::VARCHAR".formatted(DuckDb.literal("SELECT " + expression)))
                .get(0);
    }

    /** Removes and returns the first statement's select list. */
    private static JsonNode selectList(JsonNode parsed) {
        JsonNode node = parsed.path("statements").path(0).path("node");
        JsonNode list = node.path("select_list");
        if (node instanceof ObjectNode select) {
            select.remove("select_list");
        }
        return list;
    }

    private static JsonNode withoutPlaces(JsonNode node) {
        if (node instanceof ObjectNode object) {
            object.remove(List.of("query_location", "query_location_length"));
        }
        node.forEach(ExpressionSyntax::withoutPlaces);
        return node;
    }

    private void visit(JsonNode node, Set<String> parameters) {
        String type = node.path("class").asText();
        if (REFUSED.containsKey(type)) {
            throw assignment.refused(
                    "an expression sees one row and names its columns, so it cannot use " + REFUSED.get(type), null);
        }
        if (type.equals("LAMBDA") && node.path("syntax_type").asText().equals("LAMBDA_KEYWORD")) {
            Set<String> inner = new HashSet<>(parameters);
            node.path("lhs").findValues("column_names").forEach(name -> inner.add(folded(name.path(0))));
            visit(node.path("expr"), inner);
            return;
        }
        // The column is the first part of a.b, and also of the call a.lower().
        JsonNode path = type.equals("FUNCTION") ? node.path("qualified_name").path("path") : node.path("column_names");
        if (path.size() > (type.equals("FUNCTION") ? 1 : 0) && !parameters.contains(folded(path.get(0)))) {
            names.add(path.get(0).asText());
        }
        node.forEach(child -> visit(child, parameters));
    }

    private static String folded(JsonNode name) {
        return name.asText().toLowerCase(Locale.ROOT);
    }
}
