package dev.sarissa.sql.input;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.value.DateOrder;
import dev.sarissa.sql.value.Spelling;
import dev.sarissa.sql.value.SqlTypes;
import dev.sarissa.sql.value.Texts;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** How input files are read, as the command's options say it. What is null is told from each file. */
public record InputOptions(
        @Nullable InputFormat format,
        List<String> types,
        @Nullable Character delimiter,
        boolean noQuoting,
        @Nullable Integer headerLine,
        @Nullable Integer footerRows,
        boolean keepEmptyRows,
        List<String> nulls,
        @Nullable Character decimalMark,
        @Nullable DateOrder dateOrder,
        @Nullable ZoneId zone,
        @Nullable Charset encoding) {
    public InputOptions {
        if (decimalMark != null && decimalMark != '.' && decimalMark != ',') {
            throw new InvalidInputException("--decimal takes '.' or ','.");
        }
        if ((headerLine != null && headerLine < 0) || (footerRows != null && footerRows < 0)) {
            throw new InvalidInputException("--header-line and --skip-footer take a number from 0 up.");
        }
    }

    /** The fields that {@code --type} declares. */
    List<Field> declaredTypes() {
        List<Field> fields = new ArrayList<>();
        for (String type : types) {
            int equals = type.lastIndexOf('=');
            if (equals < 1) {
                throw new InvalidInputException(
                        "--type takes COL=TYPE, such as id=VARCHAR, but got %s.".formatted(Texts.quote(type)));
            }
            fields.add(
                    SqlTypes.parse(SqlTypes.unquoted(type.substring(0, equals).strip()), type.substring(equals + 1)));
        }
        return fields;
    }

    Spelling spelling() {
        return new Spelling(decimalMark == null ? '.' : decimalMark, dateOrder, zone);
    }
}
