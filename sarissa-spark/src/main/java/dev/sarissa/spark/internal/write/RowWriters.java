package dev.sarissa.spark.internal.write;

import dev.sarissa.FragmentWriter;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Session;
import dev.sarissa.spark.internal.session.Settings;
import dev.sarissa.spark.internal.types.RowBuffer;
import dev.sarissa.spark.internal.types.SparkTypes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Makes each task's writer of new rows.
 *
 * @param columns the names of the table's columns, in the order in which Spark's rows have them
 * @param omitted those that are left unwritten
 */
record RowWriters(
        Settings settings, FragmentWriter writer, List<String> columns, List<String> omitted, long bufferBytes)
        implements DataWriterFactory, StreamingDataWriterFactory {

    /** A table's schema can have changed since Spark resolved the query, so the types are checked again. */
    static RowWriters of(Settings settings, FragmentWriter writer, StructType rows, WriteSettings options) {
        List<String> columns = List.of(rows.fieldNames());
        Iterator<Field> fields = writer.schema(columns).getFields().iterator();
        for (StructField field : rows.fields()) {
            DataType type = SparkTypes.require(fields.next()).dataType();
            if (!DataType.equalsIgnoreCaseAndNullability(type, field.dataType())) {
                throw new InvalidInputException("The column '%s' is %s, but the rows have %s. Cast it first."
                        .formatted(field.name(), type.sql(), field.dataType().sql()));
            }
        }
        writer.schema(options.omitted()); // It refuses a column that the table lacks.
        return new RowWriters(settings, writer, columns, options.omitted(), options.bufferBytes());
    }

    RowWriters omittingNothing() {
        return new RowWriters(settings, writer, columns, List.of(), bufferBytes);
    }

    List<Field> fields() {
        return writer.schema(columns).getFields();
    }

    Task open() {
        return new Task(settings.taskSession());
    }

    @Override
    public Task createWriter(int partitionId, long taskId) {
        return open();
    }

    @Override
    public Task createWriter(int partitionId, long taskId, long epochId) {
        return open();
    }

    /** Writes one attempt's rows, to files whose names no other attempt has. */
    final class Task implements DataWriter<InternalRow> {
        private final RowBuffer buffer;
        private final FragmentWriter.Sink sink;

        private Task(Session session) {
            buffer = new RowBuffer(fields(), 0, session.allocator());

            List<Field> written = fields().stream()
                    .filter(field -> !omitted.contains(field.getName()))
                    .toList();
            sink = writer.open(session, new Schema(written));
        }

        @Override
        public void write(InternalRow row) {
            buffer.add(row);
            if (buffer.isFull(bufferBytes)) {
                flush();
            }
        }

        private void flush() {
            buffer.drain((addresses, batch) -> sink.write(withoutOmitted(batch)));
        }

        private VectorSchemaRoot withoutOmitted(VectorSchemaRoot batch) {
            List<Field> fields = new ArrayList<>();
            List<FieldVector> vectors = new ArrayList<>();
            for (int i = 0; i < batch.getFieldVectors().size(); i++) {
                Field field = batch.getSchema().getFields().get(i);
                if (!omitted.contains(field.getName())) {
                    fields.add(field);
                    vectors.add(batch.getVector(i));
                } else if (batch.getVector(i).getNullCount() < batch.getRowCount()) {
                    throw new InvalidInputException(
                            "The rows have values for '%s'. Take it out of omit_columns, or make them null."
                                    .formatted(field.getName()));
                }
            }
            return new VectorSchemaRoot(fields, vectors, batch.getRowCount());
        }

        @Override
        public Written commit() {
            flush();
            return new Written(sink.finish(), null);
        }

        @Override
        public void abort() {
            close();
        }

        @Override
        public void close() {
            try (sink) {
                buffer.close();
            }
        }
    }
}
