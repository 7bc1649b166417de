package dev.sarissa.internal.write;

import static java.util.Objects.requireNonNull;

import dev.sarissa.FragmentWriter;
import dev.sarissa.InvalidInputException;
import dev.sarissa.NewFragment;
import dev.sarissa.Session;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.write.sink.FragmentSink;
import dev.sarissa.types.Batches;
import dev.sarissa.types.ColumnMatcher;
import dev.sarissa.types.PlainTypes;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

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
        return of(table, header, header.schema().load(table.storage().objects()), options);
    }

    /** A writer for a schema that the header does not have yet. */
    public static RowWriter of(TableContext table, Header header, TableSchema schema, WriteOptions options) {
        return new RowWriter(
                table.address(),
                schema,
                header.config().clusterFields(),
                header.epoch(),
                header.retention().cutoffMillis(),
                options);
    }

    @Override
    public Schema schema(List<String> columns) {
        return schema.arrow(columns);
    }

    @Override
    public List<NewFragment> write(Session session, ArrowReader rows) {
        return List.copyOf(write(table.in(session), rows));
    }

    public List<WrittenFragment> write(TableContext context, ArrowReader rows) {
        try (Output output = open(context, Batches.schema(rows), rows)) {
            Batches.forEach(rows, output::write);
            return output.written();
        }
    }

    @Override
    public Sink open(Session session, Schema incoming) {
        return open(table.in(session), incoming, PlainTypes.NO_DICTIONARIES);
    }

    private Output open(TableContext context, Schema incoming, DictionaryProvider dictionaries) {
        ColumnMatcher matcher = ColumnMatcher.subset(incoming, dictionaries, schema.fields());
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
        return new Output(
                matcher,
                context.files(),
                new FragmentSink(context.newFiles(), columns, clusterFields, options, ids, FragmentSink.BUFFER_BYTES));
    }

    @Override
    public void discard(Session session, Collection<NewFragment> fragments) {
        TableContext context = table.in(session);
        WrittenFragment.of(context, fragments).forEach(fragment -> fragment.discard(context));
    }

    private final class Output implements Sink {
        private final ColumnMatcher matcher;
        private final DataFiles files;
        private final FragmentSink sink;
        private long rows;

        Output(ColumnMatcher matcher, DataFiles files, FragmentSink sink) {
            this.matcher = matcher;
            this.files = files;
            this.sink = sink;
        }

        @Override
        public void write(VectorSchemaRoot batch) {
            long before = rows;
            try {
                matcher.arrange(batch, before, files.allocator(), piece -> {
                    sink.write(piece);
                    rows += piece.getRowCount();
                });
            } catch (RuntimeException e) {
                if (rows > before) {
                    sink.close(); // Part of a refused batch must never be committed.
                }
                throw e;
            }
        }

        @Override
        public List<NewFragment> finish() {
            return List.copyOf(written());
        }

        List<WrittenFragment> written() {
            return sink.finish().stream()
                    .map(fragment -> new WrittenFragment(table, epoch, fragment))
                    .toList();
        }

        @Override
        public void close() {
            sink.close();
        }
    }
}
