package dev.sarissa.internal.change;

import static java.util.Objects.requireNonNull;

import dev.sarissa.FragmentWriter;
import dev.sarissa.InvalidInputException;
import dev.sarissa.NewFragment;
import dev.sarissa.Session;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.data.ColumnMatcher;
import dev.sarissa.internal.format.Header;
import dev.sarissa.internal.model.Column;
import dev.sarissa.internal.model.TableSchema;
import dev.sarissa.internal.object.ObjectId;
import dev.sarissa.internal.table.TableAddress;
import dev.sarissa.internal.table.TableContext;
import dev.sarissa.internal.write.Batches;
import dev.sarissa.internal.write.FragmentSink;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Writes new fragments for the schema that a table had when the writer was made. */
public record RowWriter(
        TableAddress table,
        TableSchema schema,
        List<Integer> clusterFields,
        long epoch,
        long cutoffMillis,
        WriteOptions options)
        implements FragmentWriter {
    public static RowWriter of(TableContext table, Header header, WriteOptions options) {
        return new RowWriter(
                table.address(),
                header.schema().load(table.storage().objects()),
                header.config().clusterFields(),
                header.epoch(),
                header.retention().cutoffMillis(),
                options);
    }

    @Override
    public List<NewFragment> write(Session session, ArrowReader rows) {
        return List.copyOf(write(table.in(session), rows));
    }

    public List<WrittenFragment> write(TableContext context, ArrowReader rows) {
        ColumnMatcher matcher = ColumnMatcher.subset(Batches.schema(rows), schema.fields());
        List<Column> columns =
                matcher.present().stream().map(schema.columns()::get).toList();
        if (columns.isEmpty()) {
            throw new InvalidInputException("The rows have no columns. Use appendEmpty for rows that jobs will fill.");
        }
        for (int fieldId : clusterFields) {
            if (columns.stream().noneMatch(column -> column.id() == fieldId)) {
                throw new InvalidInputException("The rows lack the cluster column '%s'."
                        .formatted(requireNonNull(schema.find(fieldId)).name()));
            }
        }
        Supplier<ObjectId> ids = context.storage().ids(ObjectId.NO_OWNER, cutoffMillis);
        try (FragmentSink sink = new FragmentSink(context.files(), columns, clusterFields, options, ids)) {
            Batches.forEach(rows, batch -> sink.write(matcher.arrange(batch)));
            return sink.finish().stream()
                    .map(fragment -> new WrittenFragment(table, epoch, fragment))
                    .toList();
        }
    }
}
