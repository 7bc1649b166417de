package dev.sarissa.sql.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.sql.SQLException;
import java.text.ParseException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.ToIntFunction;

/** Text that DuckDB's own parser has found to be one expression over one row, and what it names. */
public final class ExpressionSyntax {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String SELECT = "SELECT ";
    private static final String NOT_ONE = "it must be one expression, with no alias, clause or further statement";
    private static final Map<String, String> REFUSED = Map.of(
            "SUBQUERY", "a subquery",
            "WINDOW", "a window function",
            "STAR", "* or COLUMNS",
            "PARAMETER", "a parameter",
            "POSITIONAL_REFERENCE", "a column position");

    /** The operations that are right on any value's text. */
    private static final Set<String> FORM_BLIND = Set.of("OPERATOR_CAST", "OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL");

    private final Set<String> names = new LinkedHashSet<>();
    private final List<List<String>> operands = new ArrayList<>();
    private final List<FunctionCall> calls = new ArrayList<>();

    private final JsonNode expression;

    private ExpressionSyntax(JsonNode expression) {
        this.expression = expression;
    }

    /**
     * Reads a user's text.
     *
     * @throws ParseException if it is not one expression
     * @throws SQLException with the reason, if it reaches beyond the row
     */
    public static ExpressionSyntax parse(String text) throws ParseException, SQLException, IOException {
        JsonNode parsed;
        try {
            parsed = tree(text);
        } catch (ParseException e) {
            // In "a AN b", DuckDB takes AN for an alias and blames b.
            int end = end(text);
            throw end < e.getErrorOffset() ? new ParseException(NOT_ONE, end) : e;
        }
        JsonNode selected = selectList(parsed);
        JsonNode plainest = tree("1");
        selectList(plainest);
        // With its select list taken out, the statement must be just like the plainest one.
        if (selected.size() != 1
                || !selected.get(0).path("alias").asText().isEmpty()
                || !withoutPlaces(parsed).equals(withoutPlaces(plainest))) {
            throw new ParseException(NOT_ONE, end(text));
        }
        ExpressionSyntax syntax = new ExpressionSyntax(selected);
        syntax.visit(selected, Set.of(), false);
        for (FunctionCall call : syntax.calls) {
            call.checkSealed();
        }
        return syntax;
    }

    /** The names in it that can only be columns. */
    public Set<String> columnNames() {
        return names;
    }

    /**
     * A digest that ignores comments, layout, the case of keywords, and what the columns are called.
     *
     * @param position gives a column's place among the inputs, or -1 for a name of none
     */
    public String fingerprint(ToIntFunction<String> position) {
        JsonNode plain = withoutPlaces(expression.deepCopy());
        for (JsonNode path : plain.findValues("column_names")) {
            int input = position.applyAsInt(path.path(0).asText());
            if (input >= 0 && path instanceof ArrayNode names) {
                names.set(0, input);
            }
        }
        return UUID.nameUUIDFromBytes(plain.toString().getBytes(UTF_8)).toString();
    }

    /** The paths, such as {@code a} or {@code s.b}, that it computes with uncast. A copy, a hash or a test for null is no computing. */
    List<List<String>> operands() {
        return operands;
    }

    List<FunctionCall> calls() {
        return calls;
    }

    private static JsonNode tree(String text) throws ParseException, SQLException, IOException {
        JsonNode parsed = JSON.readTree(SqlSandbox.parse(SELECT + text));
        if (!parsed.path("error").asBoolean()) {
            return parsed;
        }
        byte[] bytes = text.getBytes(UTF_8);
        int offset = Math.min(bytes.length, parsed.path("position").asInt(Integer.MAX_VALUE) - SELECT.length());
        throw new ParseException(
                parsed.path("error_message").asText().lines().findFirst().orElse("syntax error"),
                new String(bytes, 0, Math.max(0, offset), UTF_8).length());
    }

    /** Where a first expression ends: in parentheses, whatever follows it is a syntax error. */
    private static int end(String text) throws SQLException, IOException {
        try {
            tree("(" + text + "\n)");
            return text.length();
        } catch (ParseException e) {
            return Math.max(0, e.getErrorOffset() - 1);
        }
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
            object.remove(List.of("query_location", "query_location_length", "named_param_map"));
        }
        node.forEach(ExpressionSyntax::withoutPlaces);
        return node;
    }

    private void visit(JsonNode node, Set<String> parameters, boolean isOperand) throws SQLException {
        String type = node.path("class").asText();
        if (REFUSED.containsKey(type)) {
            throw new SQLException(
                    "an expression sees one row and names its columns, so it cannot use " + REFUSED.get(type));
        }
        if (type.equals("LAMBDA") && node.path("syntax_type").asText().equals("LAMBDA_KEYWORD")) {
            Set<String> inner = new HashSet<>(parameters);
            node.path("lhs").findValues("column_names").forEach(name -> inner.add(folded(name.path(0))));
            visit(node.path("expr"), inner, true);
            return;
        }
        // The column is the first part of a.b, and also of the call a.lower().
        boolean isCall = type.equals("FUNCTION");
        JsonNode path = isCall ? node.path("qualified_name").path("path") : node.path("column_names");
        if (path.size() > (isCall ? 1 : 0) && !parameters.contains(folded(path.get(0)))) {
            names.add(path.get(0).asText());
            if (isOperand || isCall) {
                operands.add(path.valueStream()
                        .limit(path.size() - (isCall ? 1L : 0L))
                        .map(JsonNode::asText)
                        .toList());
            }
        }
        if (isCall) {
            List<JsonNode> arguments = new ArrayList<>(path.size() > 1 ? List.of(path) : List.of());
            node.path("arguments").forEach(argument -> arguments.add(argument.path("expression")));
            calls.add(new FunctionCall(folded(node.path("function_name")), arguments));
        }
        boolean isBlind = FORM_BLIND.contains(node.path("type").asText())
                || folded(node.path("function_name")).equals("hash");
        for (JsonNode child : node) {
            // A node with no class only holds its parent's arguments.
            visit(child, parameters, type.isEmpty() ? isOperand : !isBlind);
        }
    }

    private static String folded(JsonNode name) {
        return name.asText().toLowerCase(Locale.ROOT);
    }
}
