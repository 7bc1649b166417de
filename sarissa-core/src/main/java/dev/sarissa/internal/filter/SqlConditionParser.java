package dev.sarissa.internal.filter;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.filter.Lexer.Kind;
import dev.sarissa.internal.filter.Lexer.Token;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.spi.FilterProvider;
import java.text.ParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Schema;

/** Finds where a condition that is beyond the core's grammar ends, and has the {@link FilterProvider} check it. */
final class SqlConditionParser {
    /** Of all such conditions in a predicate. The provider parses them again for each batch. */
    static final int LENGTH_MAX = 1 << 18;

    private final Lexer lexer;
    private final OperandParser operands;
    private int length;

    SqlConditionParser(Lexer lexer, OperandParser operands) {
        this.lexer = lexer;
        this.operands = operands;
    }

    /**
     * Reads the condition that starts at the next token.
     *
     * @param failure where and why the core's own grammar did not take it
     */
    SqlCondition read(ParseException failure) {
        int start = lexer.peek().start();
        List<Token> tokens = tokens();
        if (tokens.isEmpty()) {
            throw lexer.error(failure);
        }
        FilterProvider provider = SqlCondition.provider();
        if (provider == null) {
            throw lexer.error(failure.getErrorOffset(), failure.getMessage() + " " + SqlCondition.NEEDS_MODULE);
        }
        String sql = lexer.standardText(tokens);
        Set<String> names;
        try {
            names = provider.columnNames(sql);
        } catch (ParseException e) {
            // Both grammars refuse the text. The one that read further is the one that the user was writing in.
            int index = start
                    + Math.min(e.getErrorOffset(), tokens.get(tokens.size() - 1).end() - start);
            throw index > failure.getErrorOffset()
                    ? lexer.error(index, String.valueOf(e.getMessage()))
                    : lexer.error(failure);
        } catch (InvalidInputException e) {
            throw lexer.error(start, e);
        }
        List<Column> columns = names.stream()
                .map(name -> operands.column(mention(name, tokens)))
                .distinct()
                .toList();
        try {
            SqlCondition condition = SqlCondition.of(sql, columns);
            provider.checkTypes(
                    sql, new Schema(columns.stream().map(Column::field).toList()));
            return condition;
        } catch (InvalidInputException e) {
            throw lexer.error(start, e);
        }
    }

    /** Takes tokens up to an AND, an OR or a closing parenthesis that is not the condition's own. */
    private List<Token> tokens() {
        List<Token> tokens = new ArrayList<>();
        int depth = 0;
        int cases = 0;
        int betweens = 0;
        for (Token token = lexer.peek(); token.kind() != Kind.END; token = lexer.peek()) {
            boolean isField = !tokens.isEmpty() && tokens.get(tokens.size() - 1).is(".");
            boolean outermost = depth == 0 && cases == 0;
            if (token.is("(") || token.is("[") || token.is("{")) {
                depth++;
            } else if (depth > 0) {
                depth -= token.is(")") || token.is("]") || token.is("}") ? 1 : 0;
            } else if (!isField && (token.is("CASE") || (token.is("END") && cases > 0))) {
                cases += token.is("CASE") ? 1 : -1;
            } else if (outermost && !isField && (token.is("BETWEEN") || (token.is("AND") && betweens > 0))) {
                betweens += token.is("BETWEEN") ? 1 : -1;
            } else if (token.is(")") || (outermost && !isField && token.endsCondition())) {
                break;
            }
            Parser.checkNesting(lexer, token, depth + cases);
            tokens.add(lexer.take());
            if (length + token.end() - tokens.get(0).start() > LENGTH_MAX) {
                throw lexer.error(
                        token.start(),
                        "The conditions that need functions or other SQL have at most " + LENGTH_MAX
                                + " characters in all. Only a plain column can be sought in a longer list.");
            }
        }
        length += tokens.isEmpty()
                ? 0
                : tokens.get(tokens.size() - 1).end() - tokens.get(0).start();
        return tokens;
    }

    /** The token that spells a name, which says where an error points and whether the name's case counts. */
    private static Token mention(String name, List<Token> tokens) {
        int start = tokens.get(0).start();
        return tokens.stream()
                .filter(token -> token.isName() && token.text().equals(name))
                .findFirst()
                .orElse(new Token(Kind.WORD, name, start, start));
    }
}
