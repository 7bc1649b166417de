package dev.sarissa.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.InvalidInputException;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonInputTest {
    @Test
    void infersNestedTypesFromEveryRecord() throws IOException {
        LoadedRows loaded = LoadedRows.text("""
                {"id": 9007199254740993, "zip": "01234", "tags": [], "at": "2024-01-31"}

                {"tags": ["a", null], "id": 2, "geo": {"x": 1}, "none": null}
                {"geo": {"x": "NaN", "y": true}}
                """);
        assertThat(loaded.types())
                .isEqualTo(
                        "id BIGINT, zip VARCHAR, tags VARCHAR[], at DATE, geo STRUCT(x DOUBLE, y BOOLEAN), none VARCHAR");
        assertThat(loaded.rows())
                .containsExactly(
                        "[9007199254740993,'01234',[],'2024-01-31',null,null]",
                        "[2,null,['a',null],null,{'x':1.0,'y':null},null]",
                        "[null,null,null,null,{'x':'NaN','y':true},null]");
    }

    @Test
    void readsAnArrayOfObjects() throws IOException {
        assertThat(LoadedRows.text("[\n {\"a\": 1},\n {\"a\": 2.5}\n]").rows()).containsExactly("[1.0]", "[2.5]");
    }

    @Test
    void aDeclaredTypeMakesAVector() throws IOException {
        LoadedRows loaded = LoadedRows.text("{\"v\": [0.1, 2]}\n{\"v\": null}", "--type", "v=FLOAT[2]");
        assertThat(loaded.types()).isEqualTo("v FLOAT[2]");
        assertThat(loaded.rows()).containsExactly("[[0.1,2.0]]", "[null]");
        assertThatThrownBy(() -> LoadedRows.text("{\"v\": [1, 2]}\n{\"v\": [1]}", "--type", "v=FLOAT[2]"))
                .hasMessageContainingAll("line 2", "1 item");
    }

    @Test
    void keepsMixedValuesAsTextAndSaysSo() throws IOException {
        LoadedRows loaded = LoadedRows.text("{\"a\": 1.50}\n{\"a\": \"x\"}");
        assertThat(loaded.rows()).containsExactly("['1.50']", "['x']");
        assertThat(loaded.warnings()).singleElement().asString().contains("line 2");
    }

    @Test
    void theStringNaNIsANumberOnlyAmongNumbers() throws IOException {
        assertThat(LoadedRows.text(
                                "{\"a\": \"NaN\", \"b\": \"NaN\", \"c\": \"NaN\"}\n{\"a\": 1, \"b\": [1], \"c\": true}")
                        .types())
                .isEqualTo("a DOUBLE, b VARCHAR, c VARCHAR");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"a\": \"x", "{\"a\": \"x\", \"a\": \"y\"}", "7", "oops", "{\"a\": \"\\ud800\"}"})
    void refusesABadLastLine(String line) {
        assertThatThrownBy(() -> LoadedRows.text("{\"a\": \"x\"}\n" + line))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("line 2");
    }

    @Test
    void refusesAFieldThatTheTablesStructLacks() {
        assertThatThrownBy(() -> LoadedRows.into("s STRUCT(x INTEGER)", "{\"s\": {\"x\": 1, \"y\": 2}}"))
                .hasMessageContainingAll("the field 'y'", "lacks");
    }

    @Test
    void aStringForANumericColumnNeedsAClearDecimalMark() throws IOException {
        String text = "{\"x\": 1}\n" + "{\"x\": \"2\"}\n".repeat(60) + "{\"x\": \"1,500\"}";
        assertThatThrownBy(() -> LoadedRows.into("x DOUBLE", text)).hasMessageContainingAll("line 62", "--decimal");
        assertThat(LoadedRows.into("x DOUBLE", text, "--decimal", ",").rows())
                .last()
                .isEqualTo("[1.5]");
        assertThat(LoadedRows.into("x DOUBLE", text, "--decimal", ".").rows())
                .last()
                .isEqualTo("[1500.0]");
        assertThatThrownBy(() -> LoadedRows.into("s STRUCT(x DOUBLE[])", "{\"s\": {\"x\": [\"1,500\"]}}"))
                .hasMessageContaining("--decimal");
    }
}
