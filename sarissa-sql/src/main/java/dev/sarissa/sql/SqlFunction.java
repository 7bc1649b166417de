package dev.sarissa.sql;

import dev.sarissa.BatchFunction;
import dev.sarissa.Commit;
import dev.sarissa.ComputedColumn;
import dev.sarissa.Formula;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.Scan;
import dev.sarissa.Table;
import dev.sarissa.sql.internal.DuckDb;
import dev.sarissa.sql.internal.DuckTypes;
import dev.sarissa.sql.internal.ExpressionSyntax;
import dev.sarissa.sql.internal.SqlSandbox;
import dev.sarissa.sql.value.BadValueException;
import dev.sarissa.sql.value.Conversions;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.SqlTypes;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.types.NearNames;
import dev.sarissa.work.StructPaths;
import java.io.IOException;
import java.sql.SQLException;
import java.text.ParseException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Computes columns from DuckDB expressions over each row. It is thread-safe and needs no closing. */
public final class SqlFunction implements BatchFunction {
    /** The dialect under which a table records these expressions. */
    public static final String DIALECT = "duckdb";

    private static final Pattern UNKNOWN_COLUMN =
            Pattern.compile("Referenced (?:column|table) \"?(.+?)\"? (?:was )?not found");

    private final BufferAllocator allocator;
    private final List<Assignment> assignments;
    private final List<String> inputs;
    private final SqlSandbox sandbox;
    private final Schema outputs;
    private final String selected;
    private volatile boolean needsSort;

    private SqlFunction(List<Assignment> assignments, Schema table, BufferAllocator allocator) {
        this.allocator = allocator;
        this.assignments = assignments;
        this.inputs = columnsNamed(
                assignments.stream()
                        .flatMap(assignment -> syntax(assignment).columnNames().stream())
                        .toList(),
                Fields.names(table));
        this.sandbox = new SqlSandbox(
                inputs.stream().map(table::findField).map(DuckTypes::input).toList(), allocator);
        List<Field> fields = new ArrayList<>();
        for (Assignment assignment : assignments) {
            if (fields.stream().anyMatch(field -> field.getName().equals(assignment.column()))) {
                throw new InvalidInputException(
                        "Column '%s' is assigned twice. Give one expression for it.".formatted(assignment.column()));
            }
            fields.add(outputField(assignment, bind(assignment, table), table));
        }
        this.outputs = new Schema(fields);
        // The line breaks end any comment in an expression.
        this.selected = IntStream.range(0, assignments.size())
                .mapToObj(i -> "(\n%s\n) AS \"sarissa %d\", "
                        .formatted(assignments.get(i).expression(), i))
                .collect(Collectors.joining("", "", sandbox.position()));
    }

    /**
     * Checks assignments, such as {@code total = price * 2}, against a table's columns.
     *
     * @param allocator the session's
     * @throws InvalidInputException unless each gives a column one scalar expression over those columns
     */
    public static SqlFunction compile(List<String> assignments, Schema table, BufferAllocator allocator) {
        return new SqlFunction(
                assignments.stream()
                        .map(text -> Assignment.parse(text).among(Fields.names(table)))
                        .toList(),
                table,
                allocator);
    }

    /** Whether a column is computed by an expression of this dialect, which {@link #refreshing} can run. */
    public static boolean computes(ComputedColumn column) {
        return column.dialect().equals(DIALECT);
    }

    /** The recorded expression of a column, for the job that {@link Table#refreshing} has begun for it. */
    public static SqlFunction refreshing(ComputedColumn column, Job job, BufferAllocator allocator) {
        if (!computes(column)) {
            throw new InvalidInputException(
                    "'%s' is not computed by DuckDB's SQL. Give its function.".formatted(column.name()));
        }
        Field output = job.outputs().getFields().get(0);
        Schema columns = new Schema(Stream.concat(job.inputs().getFields().stream(), Stream.of(output))
                .toList());
        return new SqlFunction(
                List.of(new Assignment(output.getName(), column.sql().orElseThrow())), columns, allocator);
    }

    /** The columns that the expressions read, in the table's order. */
    public List<String> inputs() {
        return inputs;
    }

    /** The assigned columns: as the table has them, or else with the type of their expression. */
    public Schema outputs() {
        return outputs;
    }

    /** The assignments as one text, which is the same whatever their order. */
    public String description() {
        return assignments.stream().map(Assignment::toString).sorted().collect(Collectors.joining("; "));
    }

    /** Assigns the columns, which the table must have, in the rows of a scan. */
    public Commit update(Table table, Scan rows) {
        List<String> known = Fields.names(table.latest().schema());
        for (String column : Fields.names(outputs)) {
            if (!known.contains(column)) {
                throw new InvalidInputException("The table has no column '%s'.%s A backfill computes a new column."
                        .formatted(column, NearNames.suggest(column, known)));
            }
        }
        return table.update(rows.select(inputs), Fields.names(outputs), this);
    }

    /** Describes a job that computes this function's columns, and records each one's expression and inputs with it. */
    public JobBuilder job(Table table, String name) {
        JobBuilder job = table.job(name)
                .reads(inputs.toArray(String[]::new))
                .writes(outputs.getFields().toArray(Field[]::new))
                .describedAs(description());
        for (Assignment assignment : assignments) {
            ExpressionSyntax syntax = syntax(assignment);
            List<String> read = columnsNamed(syntax.columnNames(), inputs);
            String fingerprint = syntax.fingerprint(column -> columnsNamed(Set.of(column), read).stream()
                    .mapToInt(read::indexOf)
                    .findFirst()
                    .orElse(-1));
            job = job.computes(new Formula(assignment.column(), read, DIALECT, assignment.expression(), fingerprint));
        }
        return job;
    }

    /** A name stands for the column that it spells exactly, or else for each that it spells in another case. */
    private static List<String> columnsNamed(Collection<String> names, List<String> columns) {
        return columns.stream()
                .filter(column -> names.stream()
                        .anyMatch(name ->
                                name.equals(column) || (name.equalsIgnoreCase(column) && !columns.contains(name))))
                .toList();
    }

    private static ExpressionSyntax syntax(Assignment assignment) {
        try {
            return ExpressionSyntax.parse(assignment.expression());
        } catch (ParseException | SQLException | IOException e) {
            throw assignment.refused(DuckDb.reason(e), e);
        }
    }

    /** Returns the expression's type. */
    private Field bind(Assignment assignment, Schema table) {
        try {
            DuckTypes.checkOperands(
                    syntax(assignment), inputs.stream().map(table::findField).toList());
            return Fields.named(assignment.column(), sandbox.typeOf(assignment.expression()));
        } catch (SQLException | IOException e) {
            String reason = DuckDb.reason(e);
            Matcher unknown = UNKNOWN_COLUMN.matcher(reason);
            if (unknown.find()) {
                reason = "the table has no column '%s'. Its columns are %s. If it is a string, put it in single quotes"
                        .formatted(unknown.group(1), Texts.shorten(String.join(", ", Fields.names(table)), 300));
            }
            throw assignment.refused(reason, e);
        }
    }

    private static Field outputField(Assignment assignment, Field computed, Schema table) {
        if (!Fields.names(table).contains(assignment.column())) {
            StructPaths.checkBeside(table.getFields(), computed);
            if (Fields.contains(computed, Kind.NULL)) {
                throw assignment.refused("NULL has no type. Cast it, as in NULL::BIGINT", null);
            }
            return computed;
        }
        Field column = table.findField(assignment.column());
        boolean byValue = Fields.contains(computed, Kind.TEXT)
                || Kind.of(column) == Kind.TEXT
                || Kind.of(column) == Kind.DURATION;
        if (!byValue && !Conversions.isPlausible(computed, column)) {
            throw assignment.refused(
                    "that is %s, but the column is %s. Cast it, or assign a new column"
                            .formatted(SqlTypes.name(computed), SqlTypes.name(column)),
                    null);
        }
        return column;
    }

    @Override
    public VectorSchemaRoot apply(VectorSchemaRoot input) {
        if (input.getRowCount() == 0) {
            return VectorSchemaRoot.create(outputs, allocator);
        }
        return compute(input, needsSort).orElseGet(() -> {
            // A few functions are macros over a join, which can reorder rows.
            needsSort = true;
            return compute(input, true)
                    .orElseThrow(() ->
                            new InvalidInputException("The expressions must give exactly one value for each row."));
        });
    }

    /** The outputs, unless DuckDB did not give one for each row, in order. */
    private Optional<VectorSchemaRoot> compute(VectorSchemaRoot input, boolean sorts) {
        try {
            return sandbox.select(
                    selected,
                    input,
                    sorts ? "ORDER BY " + sandbox.position() : "",
                    result -> result.loadNextBatch() && isInOrder(result.getVectorSchemaRoot(), input.getRowCount())
                            ? Optional.of(convert(result))
                            : Optional.empty());
        } catch (SQLException | IOException e) {
            throw new InvalidInputException(
                    DuckDb.reason(e) + ". Fix the expression; TRY(…) gives null where it fails.", e);
        }
    }

    private boolean isInOrder(VectorSchemaRoot computed, int rows) {
        BigIntVector positions = (BigIntVector) computed.getVector(assignments.size());
        return computed.getRowCount() == rows && IntStream.range(0, rows).allMatch(row -> positions.get(row) == row);
    }

    private VectorSchemaRoot convert(ArrowReader computed) throws IOException {
        VectorSchemaRoot batch = computed.getVectorSchemaRoot();
        VectorSchemaRoot result = VectorSchemaRoot.create(outputs, allocator);
        for (int i = 0; i < assignments.size(); i++) {
            try {
                Conversions.copy(
                        batch.getVector(i), 0, batch.getRowCount(), computed, result.getVector(i), DuckTypes.WRITER);
            } catch (BadValueException e) {
                result.close();
                throw assignments
                        .get(i)
                        .refused(e.getMessage() + ". Round or cast the expression to the column's type", e);
            } catch (RuntimeException e) {
                result.close();
                throw e;
            }
        }
        result.setRowCount(batch.getRowCount());
        return result;
    }
}
