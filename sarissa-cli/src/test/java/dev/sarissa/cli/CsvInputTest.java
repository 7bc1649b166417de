package dev.sarissa.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.github.luben.zstd.Zstd;
import dev.sarissa.InvalidInputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvInputTest {
    private static final String CLEAN = "id,name,price,day\n1,Zoë,1234.5,2024-01-31\n2,,-0.25,2024-02-01\n";

    private static void assertIsClean(LoadedRows loaded) {
        assertThat(loaded.types()).isEqualTo("id BIGINT, name VARCHAR, price DOUBLE, day DATE");
        assertThat(loaded.rows()).containsExactly("[1,'Zoë',1234.5,'2024-01-31']", "[2,null,-0.25,'2024-02-01']");
    }

    static Stream<String> spellings() {
        return Stream.of(
                CLEAN,
                CLEAN.strip(),
                CLEAN.replace("\n", "\r\n"),
                CLEAN.replace("\n", "\r"),
                CLEAN.replace(",", "\t"),
                CLEAN.replace(",", ", "),
                CLEAN.replace("\n", ",\n"),
                CLEAN.replace("\n", "\n\n,,,\n  \n"),
                "sep=|\n" + CLEAN.replace(",", "|"),
                "Sales report\n" + CLEAN,
                "Sales report,,,\n,,,\n" + CLEAN,
                "Exported,2024-03-01\nBy,someone\n\n" + CLEAN,
                "id;name;price;day\n1;Zoë;1.234,5;31.01.2024\n2;;-0,25;01.02.2024\n",
                " id , name,price ,day\n1,Zoë,\"1,234.5\",1/31/2024\n2,,(0.25),2/1/2024\n",
                "id,name,price,day\n1,Zoë,1 234.5,31 Jan 2024\n2,,0.25-,\"February 1, 2024\"\n");
    }

    @ParameterizedTest
    @MethodSource("spellings")
    void everySpellingGivesTheSameTable(String text) throws IOException {
        assertIsClean(LoadedRows.text(text));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
    void readsTheCharacterSetOfTheMarkOrElseOfTheOption(String charset) throws IOException {
        byte[] marked = ("\ufeff" + CLEAN).getBytes(charset);
        assertIsClean(LoadedRows.bytes(marked));
        assertIsClean(LoadedRows.bytes(marked, "--encoding", "windows-1252"));
        assertIsClean(LoadedRows.bytes(CLEAN.getBytes(charset), "--encoding", charset));
    }

    @ParameterizedTest
    @CsvSource({"windows-1251, Привет, 5002", "windows-1252, Zoë, 5002", "UTF-16LE, x, 1", "UTF-16BE, x, 1"})
    void guessesNoCharacterSet(String charset, String word, int line) throws IOException {
        byte[] text = ("word\r\n" + "abc\r\n".repeat(5000) + word).getBytes(charset);
        assertThatThrownBy(() -> LoadedRows.bytes(text)).hasMessageContainingAll("line " + line + ":", "--encoding");
        assertThat(LoadedRows.bytes(text, "--encoding", charset).rows()).last().isEqualTo("['" + word + "']");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            land,2019,2020/de,1,2       | land VARCHAR, 2019 BIGINT, 2020 BIGINT | ['de',1,2]
            Sales/land;2020;2019/de;1;2 | land VARCHAR, 2020 BIGINT, 2019 BIGINT | ['de',1,2]
            word,n/mean,3/sum,12        | word VARCHAR, n BIGINT                 | ['mean',3] ['sum',12]
            tags/a;b/c;d                | tags VARCHAR                           | ['a;b'] ['c;d']
            ids/1;2/3;4                 | ids VARCHAR                            | ['1;2'] ['3;4']
            my tags/a;b/c;d;e/f;g       | my tags VARCHAR                        | ['a;b'] ['c;d;e'] ['f;g']
            Sales/a;b/x;1               | a VARCHAR, b BIGINT                    | ['x',1]
            Sales, May 2024//a,b/x,y    | a VARCHAR, b VARCHAR                   | ['x','y']
            Our sales, north//a,b/1,y   | a BIGINT, b VARCHAR                    | [1,'y']
            my a,b/x,TBD/y,3            | my a VARCHAR, b VARCHAR                | ['x','TBD'] ['y','3']
            Sales, May 3, 2024//a,b/x,y | a VARCHAR, b VARCHAR                   | ['x','y']
            Q1, FY 2024/By, Al//a,b/1,y | a BIGINT, b VARCHAR                    | [1,'y']
            a,b//x,u/y,v                | a VARCHAR, b VARCHAR                   | ['x','u'] ['y','v']
            a,b//1,x/2,y                | a BIGINT, b VARCHAR                    | [1,'x'] [2,'y']
            a,b//x,NA/y,2               | a VARCHAR, b BIGINT                    | ['x',null] ['y',2]
            a,b//x,u/y,u                | a VARCHAR, b VARCHAR                   | ['x','u'] ['y','u']
            my a,b//x,u//y,v//          | my a VARCHAR, b VARCHAR                | ['x','u'] ['y','v']
            my a, b/x,u/y,v             | my a VARCHAR, b VARCHAR                | ['x','u'] ['y','v']
            a,zip/x,SW1/y,123           | a VARCHAR, zip VARCHAR                 | ['x','SW1'] ['y','123']
            name,//alice,x              | name VARCHAR, column2 VARCHAR          | ['alice','x']
            name,//alice,1/bob,2        | name VARCHAR, column2 BIGINT           | ['alice',1] ['bob',2]
            Sales,//name,n/bob,2        | name VARCHAR, n BIGINT                 | ['bob',2]
            a,b/"x" , "y, z"            | a VARCHAR, b VARCHAR                   | ['x','y, z']
            code/1234/12E3              | code VARCHAR                           | ['1234'] ['12E3']
            x/12E3/1.10/1.1             | x DOUBLE                               | [12000.0] [1.1] [1.1]
            """)
    void tellsDataFromWhatSurroundsIt(String lines, String types, String rows) throws IOException {
        LoadedRows loaded = LoadedRows.text(lines.replace('/', '\n'));
        assertThat(loaded.types()).isEqualTo(types);
        assertThat(String.join(" ", loaded.rows())).isEqualTo(rows);
    }

    @ParameterizedTest
    @ValueSource(strings = {"latin-1", "utf-8-sig", "utf 8"})
    void anUnknownCharacterSetIsAnsweredWithValidNames(String name, @TempDir Path folder) throws IOException {
        assertThat(Run.error(2, "create", folder.resolve("t"), Run.csv(folder, 0, 1), "--encoding", name))
                .contains("--encoding", "'" + name + "'", "UTF-8, windows-1252");
    }

    @Test
    void quotesCanBeOrdinaryCharacters() throws IOException {
        assertThat(LoadedRows.text("a,b\n\"x,🏿", "--no-quoting").rows()).containsExactly("['\\'x','🏿']");
    }

    @Test
    void aQuoteAfterASpaceIsTextUnlessTheFileNeedsItToOpenAField() throws IOException {
        assertThat(LoadedRows.text("a\tb\n1\t \"Hi\" she said\n2\t \"No\"").rows())
                .containsExactly("[1,' \\'Hi\\' she said']", "[2,' \\'No\\'']");
        LoadedRows padded = LoadedRows.text("Title\n\na,b\n" + "1,x\n".repeat(300) + "2, \"y, z\" ");
        assertThat(padded.rows()).last().isEqualTo("[2,'y, z']");
        assertThat(padded.warnings()).hasSize(1);
    }

    @Test
    void decompressesAndRefusesATruncatedArchive() throws IOException {
        ByteArrayOutputStream gzip = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(gzip)) {
            out.write(CLEAN.getBytes(UTF_8));
        }
        for (byte[] packed : List.of(gzip.toByteArray(), Zstd.compress(CLEAN.getBytes(UTF_8)))) {
            assertIsClean(LoadedRows.bytes(packed));
            assertThatThrownBy(() -> LoadedRows.bytes(Arrays.copyOf(packed, packed.length - 3)))
                    .isInstanceOf(InvalidInputException.class);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            12                  | 007                        | VARCHAR       | ['007']
            12                  | +4915112345678             | VARCHAR       | ['+4915112345678']
            12                  | 9007199254740993           | BIGINT        | [9007199254740993]
            12                  | 123456789012345678901234   | DECIMAL(38,0) | [123456789012345678901234]
            0.5                 | 9007199254740993           | DECIMAL(38,1) | [9007199254740993.0]
            0.5                 | 0.123456789012345678901    | DECIMAL(38,21)| [0.123456789012345678901]
            0.5                 | 1.000000000000000056e-01   | DOUBLE        | [0.1]
            0.5                 | 1e999                      | VARCHAR       | ['1e999']
            0.5                 | -inf                       | DOUBLE        | ['-Infinity']
            0.5                 | N/A                        | DOUBLE        | [null]
            DE                  | NA                         | VARCHAR       | ['NA']
            true                | FALSE                      | BOOLEAN       | [false]
            1.2.3               | 1.2.10                     | VARCHAR       | ['1.2.10']
            2024-01-01          | 2024-02-30                 | VARCHAR       | ['2024-02-30']
            2024-01-01          | 2024-01-02 3:04 PM         | TIMESTAMP     | ['2024-01-02T15:04:00']
            2024-01-01T00:00Z   | 2024-01-02T10:00:00+0530   | TIMESTAMPTZ   | ['2024-01-02T04:30:00Z']
            2024-01-01          | 2024-01-02T10:00:00.1234567| TIMESTAMP_NS  | ['2024-01-02T10:00:00.1234567']
            """)
    void choosesATypeThatChangesNoValue(String first, String last, String type, String row) throws IOException {
        LoadedRows loaded = LoadedRows.text("v\n" + first + "\n" + last + "\n");
        assertThat(loaded.types()).isEqualTo("v " + type);
        assertThat(loaded.rows()).hasSize(2).last().isEqualTo(row);
    }

    @Test
    void looksAtEveryRowAndNamesTheOddOne() throws IOException {
        LoadedRows loaded = LoadedRows.text("a,b\n" + "1,2\n".repeat(40_000) + "1,oops\n");
        assertThat(loaded.types()).isEqualTo("a BIGINT, b VARCHAR");
        assertThat(loaded.rows()).hasSize(40_001);
        assertThat(loaded.warnings()).singleElement().asString().contains("line 40002", "'oops'");
    }

    static Stream<Arguments> ambiguities() {
        return Stream.of(
                arguments("a,b\nx,01/02/2024\n", 2, "--date-order", "mdy", "['x','2024-01-02']"),
                arguments("a,b\nx,31/01/24\n", 2, "--date-order", "dmy", "['x','2024-01-31']"),
                arguments("a,b\nx,31-Jan-24\n", 2, "--date-order", "dmy", "['x','2024-01-31']"),
                arguments("a;b\nx;1.234\n", 2, "--decimal", ",", "['x',1234]"),
                arguments("a,b\nx,\"1,234\"\n", 2, "--decimal", ".", "['x',1234]"),
                arguments("a,b\nx,\"1,5\"\n", 2, "--type", "b=VARCHAR", "['x','1,5']"),
                arguments("Who,,Sum,\na,b,c,d\nx,y,1,2\n", 1, "--header-line", "2", "['x','y',1,2]"),
                arguments("Name;Preis, EUR\nApfel;1,50\nBirne;2,25\n", 1, "--delimiter", ";", "['Apfel',1.5]"),
                arguments("a\tb\nx\t12.500\ny\t3.250\nz\t980\n", 2, "--decimal", ",", "['x',12500]"),
                arguments("a\n12.500\n980\n", 2, "--decimal", ".", "[12.5]"),
                arguments("ann,1990,2010\nbob,1985,2005\n", 1, "--header-line", "0", "['ann',1990,2010]"),
                arguments("name,\n\nann,x\nbob,y\n", 1, "--header-line", "1", "['ann','x']"),
                arguments("Sales, May 2024\n\na,b\n\n1,y\n", 3, "--header-line", "3", "[1,'y']"),
                arguments("Sales,May\n\nid,name\n1,ann\n", 3, "--header-line", "3", "[1,'ann']"),
                arguments("Sales, May 2024\nid,name\n1,ann\n", 2, "--header-line", "2", "[1,'ann']"),
                arguments("My name, Status 2024\nann,open\nbob,1\n", 1, "--header-line", "1", "['ann','open']"),
                arguments("Sales, May 2024\nname,city\nann,Rome\n", 2, "--header-line", "2", "['ann','Rome']"),
                arguments("Our sales, north\n\na,b\n\nx,y\n", 3, "--header-line", "3", "['x','y']"),
                arguments("Report,Sales\nBy,Al\n\nid,name\n1,ann\n", 4, "--header-line", "4", "[1,'ann']"),
                arguments("Our staff\nname;city\nann;Rome\n", 2, "--header-line", "2", "['ann','Rome']"),
                arguments("a;b\nx;0,5\ny;2\nsum;2,5\n", 4, "--skip-footer", "1", "['x',0.5]"),
                arguments("a,b\n1,5\n2,6\nsum,99\n", 4, "--skip-footer", "1", "[1,5]"),
                arguments("1,2\n3,4\n", 1, "--header-line", "0", "[1,2]"),
                arguments("a,b\nx,1\nTotal,1\n", 3, "--skip-footer", "1", "['x',1]"),
                arguments(
                        "a\n2024-07-01 12:00\n2024-07-01T12:00Z\n",
                        2,
                        "--time-zone",
                        "Europe/Paris",
                        "['2024-07-01T10:00:00Z']"));
    }

    @ParameterizedTest
    @MethodSource("ambiguities")
    void anAmbiguityNamesItsLineAndTheOptionThatSettlesIt(
            String text, int line, String option, String value, String row) throws IOException {
        assertThatThrownBy(() -> LoadedRows.text(text))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("line " + line, option);
        assertThat(LoadedRows.text(text, option, value).rows()).first().isEqualTo(row);
    }

    @ParameterizedTest
    @ValueSource(strings = {"3", "3,4,5", "3,\"open", "3,\"a\"b"})
    void refusesABadLastLine(String line) {
        assertThatThrownBy(() -> LoadedRows.text("a,b\n1,\"two\nlines\"\n" + line))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("line 4");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Sales report, January 2024\n\nname,city", "Our sales,May\nName,City", "name,city\n"})
    void aTablesColumnsTellItsHeaderFromATitle(String top) throws IOException {
        assertThat(LoadedRows.into("name VARCHAR, city VARCHAR", top + "\nBob,Rome\nEve,Oslo\n")
                        .rows())
                .containsExactly("['Bob','Rome']", "['Eve','Oslo']");
    }

    @ParameterizedTest
    @CsvSource({
        "31-Jan-24, two-digit year, --date-order dmy to",
        "01/31/24, two-digit year, --date-order mdy to",
        "01/02/24, nor is the order, --date-order dmy or mdy to",
        "01/02/2024, order of day and month, --date-order dmy or mdy.",
        "31/01/2024 01/31/2024, line 3 has the month first, in one order"
    })
    void anUnclearDateNamesItsCauseAndTheChoicesThatFit(String dates, String cause, String advice) {
        assertThatThrownBy(() -> LoadedRows.text("d\n" + dates.replace(' ', '\n')))
                .hasMessageContainingAll("line 2", cause, advice);
    }

    @Test
    void suggestsTheWindowsCharacterSet() {
        assertThatThrownBy(() -> LoadedRows.bytes("price\n5 €\n".getBytes("windows-1252")))
                .hasMessageContaining("--encoding windows-1252");
        assertThat(Run.text("create", "--help")).contains("windows-1252");
    }

    @Test
    void neverTakesDataForTheHeader() {
        assertThatThrownBy(() -> LoadedRows.text("a,b\nx,y,z\nu,v,w\n")).hasMessageContaining("--header-line");
        assertThatThrownBy(() -> LoadedRows.text("name\nSmith, John\nDoe, Jane\n"))
                .hasMessageContaining("--header-line");
    }

    @Test
    void tellsNullFromEmptyText() throws IOException {
        assertThat(LoadedRows.text("a,b,c\n,\"\",\" x \"\"y\"\"\"\n").rows()).containsExactly("[null,'',' x \\'y\\'']");
    }

    @Test
    void saysWhichRowsItLeavesOut() throws IOException {
        assertThat(LoadedRows.text("a,b\n1,2\n,\n").warnings())
                .singleElement()
                .asString()
                .contains("line 3", "--keep-empty-rows");
        assertThat(LoadedRows.text("a,b\n1,2\n,\n", "--keep-empty-rows").rows())
                .containsExactly("[1,2]", "[null,null]");
    }

    @Test
    void matchesATablesColumnsByName() throws IOException {
        String table = "user_id INTEGER, note VARCHAR, v FLOAT[2]";
        LoadedRows loaded = LoadedRows.into(table, "V, User ID\n\"[0.1, 2]\", 7.0\n");
        assertThat(loaded.types()).isEqualTo("user_id INTEGER, v FLOAT[2]");
        assertThat(loaded.rows()).containsExactly("[7,[0.1,2.0]]");

        assertThatThrownBy(() -> LoadedRows.into(table, "nots\nx\n"))
                .hasMessageContainingAll("no column 'nots'", "'note'");
        assertThatThrownBy(() -> LoadedRows.into(table, "user_id\n1.5\n")).hasMessageContainingAll("line 2", "'1.5'");
        assertThatThrownBy(() -> LoadedRows.into(table, "user_id\n3000000000\n"))
                .hasMessageContaining("does not fit INTEGER");
        assertThatThrownBy(() -> LoadedRows.into(table, "note,Note\na,b\n")).hasMessageContaining("both");
        assertThatThrownBy(() -> LoadedRows.text("a,a\nx,y\n")).hasMessageContaining("two columns named 'a'");
    }

    @Test
    void aDelimiterIsOneCharacterOrTheWordTab() throws IOException {
        assertThat(LoadedRows.text("a,b\tc\nx,y\t1", "--delimiter", "tab").rows())
                .containsExactly("['x,y',1]");
        assertThatThrownBy(() -> LoadedRows.text(CLEAN, "--delimiter", ",;")).hasMessageContaining("one character");
    }

    @Test
    void theTsvFormatSettlesATieForTheTab() throws IOException {
        String text = "Name\tPreis, EUR\nApfel\t1,50\n";
        assertThatThrownBy(() -> LoadedRows.text(text)).hasMessageContaining("',' or a tab");
        assertThat(LoadedRows.text(text, "--format", "tsv").rows()).containsExactly("['Apfel',1.5]");
    }

    @ParameterizedTest
    @CsvSource({"01234, 1234", "+4915112345678, 4915112345678"})
    void anIdentifierBecomesANumberOnlyIfDeclared(String id, String number) throws IOException {
        for (String text : List.of("n\n" + id + "\n", "\n{\"n\": \"" + id + "\"}")) {
            assertThatThrownBy(() -> LoadedRows.into("n BIGINT", text))
                    .hasMessageContainingAll("line 2", id, "--type 'n=BIGINT'");
            assertThat(LoadedRows.into("n BIGINT", text, "--type", "n=BIGINT").rows())
                    .containsExactly("[" + number + "]");
        }
    }

    @Test
    void aFloatMustKeepEveryWrittenDigit() throws IOException {
        for (String number : List.of("16777217.0", "1234567.89", "0.123456789012", "1e-50")) {
            assertThatThrownBy(() -> LoadedRows.into("f FLOAT", "f\n" + number), number)
                    .hasMessageContainingAll("line 2", "--type 'f=FLOAT'");
        }
        assertThat(LoadedRows.into("f FLOAT", "f\n0.1\n0.100000001\n0.10000000149011612\n1.0e-1\n")
                        .rows())
                .containsExactly("[0.1]", "[0.1]", "[0.1]", "[0.1]");
        assertThat(LoadedRows.into("f FLOAT", "f\n16777217.0", "--type", "f=FLOAT")
                        .rows())
                .isEqualTo(LoadedRows.into("f FLOAT", "f\n16777216").rows());
    }

    @Test
    void theLimitOnWarningsHidesNoRowsThatAreLeftOut(@TempDir Path folder) throws IOException {
        for (int i = 0; i < 25; i++) {
            Files.writeString(folder.resolve(i + ".csv"), "Title\n\na,b\n1,2\n,\n");
        }
        assertThat(LoadedRows.files(folder).warnings())
                .hasSize(50)
                .allMatch(warning -> warning.contains("left out 1 "));
    }
}
