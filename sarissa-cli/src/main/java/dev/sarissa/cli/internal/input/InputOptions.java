package dev.sarissa.cli.internal.input;

import dev.sarissa.InvalidInputException;
import dev.sarissa.cli.internal.value.DateOrder;
import dev.sarissa.cli.internal.value.Spelling;
import dev.sarissa.cli.internal.value.SqlTypes;
import dev.sarissa.cli.internal.value.Texts;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options that settle how input files are read. */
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
    List<String> types = new ArrayList<>();

    @Option(
            names = "--delimiter",
            paramLabel = "CHAR",
            converter = Delimiter.class,
            description = "What separates CSV fields: a character, or 'tab'.")
    @Nullable
    Character delimiter;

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
            description = "The character set of text files. Default: UTF-8, UTF-16 or Windows-1252.")
    @Nullable
    Charset encoding;

    void check() {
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

    static final class Delimiter implements ITypeConverter<Character> {
        @Override
        public Character convert(String text) {
            if (text.equals("tab") || text.equals("\\t")) {
                return '\t';
            }
            if (text.length() != 1 || "\"\r\n".contains(text)) {
                throw new TypeConversionException("expected one character, or 'tab'");
            }
            return text.charAt(0);
        }
    }
}
