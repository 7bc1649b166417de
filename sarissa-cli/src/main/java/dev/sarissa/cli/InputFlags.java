package dev.sarissa.cli;

import dev.sarissa.sql.input.InputFormat;
import dev.sarissa.sql.input.InputOptions;
import dev.sarissa.sql.value.DateOrder;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options that settle how input files are read. */
final class InputFlags {
    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "csv, tsv, jsonl, parquet or arrow. Default: told by each file.")
    private @Nullable InputFormat format;

    @Option(
            names = "--type",
            paramLabel = "COL=TYPE",
            description =
                    "The type of a column, such as id=VARCHAR or 'embedding=FLOAT[768]'. Allows rounding to FLOAT.")
    private List<String> types = new ArrayList<>();

    @Option(
            names = "--delimiter",
            paramLabel = "CHAR",
            converter = Delimiter.class,
            description = "What separates CSV fields: a character, or 'tab'.")
    private @Nullable Character delimiter;

    @Option(names = "--no-quoting", description = "Double quotes in CSV are ordinary characters.")
    private boolean noQuoting;

    @Option(names = "--header-line", paramLabel = "N", description = "The line of the CSV header; 0 if there is none.")
    private @Nullable Integer headerLine;

    @Option(
            names = "--skip-footer",
            paramLabel = "N",
            description = "Leave out the last N rows of each CSV file, such as totals.")
    private @Nullable Integer footerRows;

    @Option(names = "--keep-empty-rows", description = "Load CSV rows whose fields are all empty, as nulls.")
    private boolean keepEmptyRows;

    @Option(names = "--null", paramLabel = "TEXT", description = "A CSV field that means null in every column.")
    private List<String> nulls = new ArrayList<>();

    @Option(names = "--decimal", paramLabel = "MARK", description = "The decimal mark: '.' or ','.")
    private @Nullable Character decimalMark;

    @Option(names = "--date-order", paramLabel = "ORDER", description = "How to read 01/02/2024: dmy or mdy.")
    private @Nullable DateOrder dateOrder;

    @Option(
            names = "--time-zone",
            paramLabel = "ZONE",
            description = "The zone of times that name none, such as UTC or Europe/Paris.")
    private @Nullable ZoneId zone;

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            description = "The character set of text files that have no byte order mark. Default: UTF-8.")
    private @Nullable Charset encoding;

    InputOptions options() {
        return new InputOptions(
                format,
                types,
                delimiter,
                noQuoting,
                headerLine,
                footerRows,
                keepEmptyRows,
                nulls,
                decimalMark,
                dateOrder,
                zone,
                encoding);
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
