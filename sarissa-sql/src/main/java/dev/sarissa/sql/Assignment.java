package dev.sarissa.sql;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.value.SqlTypes;
import dev.sarissa.sql.value.Texts;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One {@code COL = SQL}. */
record Assignment(String column, String expression) {
    private static final Pattern FORM = Pattern.compile("\\s*(\"(?:[^\"]|\"\")++\"|[^=\"]*?)\\s*=(.*)", Pattern.DOTALL);

    /** Splits at the first equals sign. A name that holds one, or a double quote, is written in double quotes. */
    static Assignment parse(String text) {
        Matcher match = FORM.matcher(text);
        if (!match.matches() || match.group(1).isEmpty() || match.group(2).isBlank()) {
            throw new InvalidInputException(
                    Texts.quote(text) + " is not an assignment. Write one like 'total = price * 2'.");
        }
        return new Assignment(SqlTypes.unquoted(match.group(1)), match.group(2).strip());
    }

    /** As in the expression, a name that no column has exactly stands for one that has it in another case. */
    Assignment among(List<String> columns) {
        List<String> alike = columns.stream().filter(column::equalsIgnoreCase).toList();
        if (alike.size() > 1 && !alike.contains(column)) {
            throw refused("the name could mean any of %s. Spell it exactly".formatted(alike), null);
        }
        return alike.size() == 1 ? new Assignment(alike.get(0), expression) : this;
    }

    InvalidInputException refused(String reason, @Nullable Throwable cause) {
        return new InvalidInputException(
                "Cannot compute '%s' as %s: %s%s"
                        .formatted(column, Texts.quote(expression), reason, reason.endsWith("?") ? "" : "."),
                cause);
    }

    @Override
    public String toString() {
        return (column.matches("\\w+") ? column : SqlTypes.identifier(column)) + " = " + expression;
    }
}
