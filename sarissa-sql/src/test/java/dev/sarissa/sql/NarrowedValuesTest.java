package dev.sarissa.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.sql.internal.DuckTypes;
import dev.sarissa.sql.value.SqlTypes;
import dev.sarissa.sql.value.ValueGetter;
import dev.sarissa.testing.Longs;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values that DuckDB's types cannot hold give the right result or an error, and never another result. */
class NarrowedValuesTest {
    private static final String DECIMALS =
            "a DECIMAL(50,0), b DECIMAL(50,0), s STRUCT(wide DECIMAL(50,0), n BIGINT), l DECIMAL(50,0)[]";
    private static final BigDecimal NINE = BigDecimal.valueOf(9);
    private static final BigDecimal HUGE = BigDecimal.TEN.pow(45);

    private final Session session = Session.create();

    @AfterEach
    void leaksNothing() {
        session.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "greatest(a, b)",
                "greatest(A, b)::DOUBLE",
                "a.greatest(b::VARCHAR)",
                "greatest(s.wide, '9')",
                "s['wide']",
                "list_max(l)",
                "list_transform([1], lambda x: a)[1]"
            })
    void wideDecimalsAreNotTakenForText(String expression) throws IOException {
        Table table = decimals();

        assertThatThrownBy(() -> update(table, "b = " + expression))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("over 38 digits");
        assertThatThrownBy(() -> count(table, "%s < '9'".formatted(expression)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("over 38 digits");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "greatest(a::DOUBLE, TRY_CAST(b AS DOUBLE)) > 10",
                "s.n % 2 = 1",
                "s.wide::DOUBLE * 2 = 18",
                "list_max(l::DOUBLE[]) > 10",
                "if(a IS NULL, false, hash(a) = hash(s.wide))",
                "a < b"
            })
    void wideDecimalsCanBeCastHashedAndComparedByTheCore(String condition) throws IOException {
        assertThat(count(decimals(), condition)).isOne();
    }

    @Test
    void aWideDecimalIsCopiedWhole() throws IOException {
        Table table = decimals();
        update(table, "a = b");
        assertThat(first(table, "a")).isEqualTo(HUGE);
    }

    @Test
    void aDurationIsNeverCut() throws IOException {
        Duration fine = Duration.ofNanos(1_001);
        Table table = table(
                "whole DURATION_NS, fine DURATION_NS, l DURATION_NS[]", Duration.ofNanos(-2_000), fine, List.of(fine));

        assertThatThrownBy(() -> update(table, "whole = fine"))
                .hasCauseInstanceOf(InvalidInputException.class)
                .hasMessageContaining("column 'fine'");
        assertThatThrownBy(() -> count(table, "l[1] = INTERVAL 1 MICROSECOND"))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("column 'l'");
        assertThat(count(table, "fine > whole")).isOne();

        update(table, "fine = whole * 2");
        assertThat(first(table, "fine")).isEqualTo(Duration.ofNanos(-4_000));
    }

    private Table decimals() throws IOException {
        return table(DECIMALS, NINE, HUGE, Map.of("wide", NINE, "n", 1L), List.of(NINE, HUGE));
    }

    private Table table(String columns, Object... row) throws IOException {
        Schema schema = new Schema(
                SqlTypes.parse("row", "STRUCT(%s)".formatted(columns)).getChildren());
        VectorSchemaRoot root = VectorSchemaRoot.create(schema, session.allocator());
        root.allocateNew();
        for (int i = 0; i < row.length; i++) {
            DuckTypes.WRITER.set(root.getVector(i), schema.getFields().get(i), 0, row[i]);
        }
        root.setRowCount(1);
        try (ArrowReader rows = Longs.reader(root, session.allocator())) {
            return session.createTable("memory://narrowed-" + UUID.randomUUID(), rows);
        }
    }

    private void update(Table table, String assignment) {
        SqlFunction.compile(List.of(assignment), table.latest().schema(), session.allocator())
                .update(table, table.latest().scan());
    }

    private static long count(Table table, String condition) {
        return table.latest().scan().where(condition).count();
    }

    private static Object first(Table table, String column) throws IOException {
        try (ArrowReader rows = table.latest().scan().select(column).read()) {
            rows.loadNextBatch();
            return ValueGetter.get(rows.getVectorSchemaRoot().getVector(0), 0);
        }
    }
}
