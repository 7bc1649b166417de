package dev.sarissa.sql.input;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.value.DateOrder;
import dev.sarissa.sql.value.SqlTypes;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.sql.value.ValueSetter;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The command's options that settle how input files are read. What is null is told from each file. */
public final class InputOptions {
    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "csv, tsv, jsonl, parquet or arrow. Default: told by each file.")
    @Nullable
    InputFormat format;

    @Option(
            names = "--type",
            paramLabel = "COL=TYPE",
            description =
                    "The type of a column, such as id=VARCHAR or 'embedding=FLOAT[768]'. Allows rounding to FLOAT.")
    private List<String> types = new ArrayList<>();

    @Option(
            names = "--delimiter",
            paramLabel = "CHAR",
            description = "What separates CSV fields: a character, or 'tab'.")
    @Nullable
    String delimiter;

    @Option(names = "--no-quoting", description = "Double quotes in CSV are ordinary characters.")
    boolean noQuoting;

    @Option(names = "--header-line", paramLabel = "N", description = "The line of the CSV header; 0 if there is none.")
    @Nullable
    Integer headerLine;

    @Option(
            names = "--skip-footer",
            paramLabel = "N",
            description = "Leave out the last N rows of each CSV file, such as totals.")
    @Nullable
    Integer footerRows;

    @Option(names = "--keep-empty-rows", description = "Load CSV rows whose fields are all empty, as nulls.")
    boolean keepEmptyRows;

    @Option(names = "--null", paramLabel = "TEXT", description = "A CSV field that means null in every column.")
    List<String> nulls = new ArrayList<>();

    @Option(names = "--decimal", paramLabel = "MARK", description = "The decimal mark: '.' or ','.")
    @Nullable
    Character decimalMark;

    @Option(names = "--date-order", paramLabel = "ORDER", description = "How to read 01/02/2024: dmy or mdy.")
    @Nullable
    DateOrder dateOrder;

    @Option(
            names = "--time-zone",
            paramLabel = "ZONE",
            description = "The zone of times that name none, such as UTC or Europe/Paris.")
    @Nullable
    ZoneId zone;

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            description =
                    "The character set of text files with no byte order mark, such as windows-1252. Default: UTF-8.")
    @Nullable
    Charset encoding;

    /** Refuses values that no option takes, and spells a tab as itself. */
    void settle() {
        delimiter = "tab".equals(delimiter) || "\\t".equals(delimiter) ? "\t" : delimiter;
        if (delimiter != null && (delimiter.length() != 1 || "\"\r\n".contains(delimiter))) {
            throw new InvalidInputException("--delimiter takes one character, or 'tab'.");
        } else if (decimalMark != null && decimalMark != '.' && decimalMark != ',') {
            throw new InvalidInputException("--decimal takes '.' or ','.");
        } else if ((headerLine != null && headerLine < 0) || (footerRows != null && footerRows < 0)) {
            throw new InvalidInputException("--header-line and --skip-footer take a number from 0 up.");
        }
    }

    /** The fields that {@code --type} declares. */
    List<Field> declaredTypes() {
        return types.stream().map(InputOptions::declared).toList();
    }

    private static Field declared(String type) {
        int equals = type.lastIndexOf('=');
        if (equals < 1) {
            throw new InvalidInputException(
                    "--type takes COL=TYPE, such as id=VARCHAR, but got %s.".formatted(Texts.quote(type)));
        }
        return SqlTypes.parse(SqlTypes.unquoted(type.substring(0, equals).strip()), type.substring(equals + 1));
    }

    /** The writer of values whose spelling no file settles. */
    ValueSetter writer(boolean rounds) {
        return new ValueSetter(decimalMark == null ? '.' : decimalMark, dateOrder, zone, rounds);
    }
}
