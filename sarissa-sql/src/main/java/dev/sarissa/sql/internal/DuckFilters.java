package dev.sarissa.sql.internal;

import dev.sarissa.InvalidInputException;
import dev.sarissa.spi.FilterProvider;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.SqlTypes;
import java.io.IOException;
import java.sql.SQLException;
import java.text.ParseException;
import java.util.BitSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Evaluates with DuckDB the conditions of a filter that the core cannot. */
public final class DuckFilters implements FilterProvider {
    @Override
    public Set<String> columnNames(String condition) throws ParseException {
        try {
            ExpressionSyntax syntax = ExpressionSyntax.parse(condition);
            for (FunctionCall call : syntax.calls()) {
                call.checkStable();
                call.checkSize();
            }
            return syntax.columnNames();
        } catch (ParseException e) {
            throw new ParseException(sentence(DuckDb.reason(e)), e.getErrorOffset());
        } catch (SQLException | IOException e) {
            throw new InvalidInputException(sentence(DuckDb.reason(e)), e);
        }
    }

    @Override
    public void checkTypes(String condition, Schema columns) {
        try (BufferAllocator allocator = new RootAllocator()) {
            DuckTypes.checkOperands(ExpressionSyntax.parse(condition), columns.getFields());
            Field type = sandbox(columns, allocator).typeOf(condition);
            // DuckDB would take any number but 0 for TRUE, and so delete nine rows in ten for "id % 10".
            if (Kind.of(type) != Kind.BOOLEAN && Kind.of(type) != Kind.NULL) {
                throw new InvalidInputException(
                        "This is not a boolean, but %s. Compare it with a value.".formatted(SqlTypes.name(type)));
            }
        } catch (ParseException | SQLException | IOException e) {
            throw new InvalidInputException(sentence(DuckDb.reason(e)), e);
        }
    }

    @Override
    public BitSet matches(String condition, VectorSchemaRoot rows) {
        // DuckDB gets the rows' own buffers only if both sides have one root allocator. A column of nulls has none.
        Optional<BufferAllocator> theirs = rows.getFieldVectors().stream()
                .map(FieldVector::getAllocator)
                .filter(Objects::nonNull)
                .findFirst();
        try (BufferAllocator own = theirs.isEmpty() ? new RootAllocator() : null) {
            SqlSandbox sandbox = sandbox(rows.getSchema(), own != null ? own : theirs.orElseThrow());
            return sandbox.select(sandbox.position(), rows, "WHERE " + condition, result -> {
                BitSet matches = new BitSet(rows.getRowCount());
                while (result.loadNextBatch()) {
                    BigIntVector positions =
                            (BigIntVector) result.getVectorSchemaRoot().getVector(0);
                    for (int i = 0; i < positions.getValueCount(); i++) {
                        matches.set((int) positions.get(i));
                    }
                }
                return matches;
            });
        } catch (SQLException | IOException e) {
            throw new InvalidInputException(
                    "The filter failed on a row: %s TRY(…) gives null where an expression fails."
                            .formatted(sentence(DuckDb.reason(e))),
                    e);
        }
    }

    private static SqlSandbox sandbox(Schema columns, BufferAllocator allocator) {
        return new SqlSandbox(
                columns.getFields().stream().map(DuckTypes::filterInput).toList(), allocator);
    }

    private static String sentence(String reason) {
        return reason.isEmpty()
                ? reason
                : Character.toUpperCase(reason.charAt(0)) + reason.substring(1) + (reason.endsWith("?") ? "" : ".");
    }
}
