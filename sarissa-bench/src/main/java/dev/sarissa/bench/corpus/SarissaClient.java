package dev.sarissa.bench.corpus;

import dev.sarissa.Job;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Field;

/** A session with its defaults. */
final class SarissaClient implements Client {
    private final Session session;

    SarissaClient(SessionOptions options) {
        session = Session.create(options);
    }

    @Override
    public BufferAllocator allocator() {
        return session.allocator();
    }

    @Override
    public void create(String location, ArrowReader rows, int rowsPerFile) {
        session.createTable(
                location, rows, TableOptions.defaults(), WriteOptions.defaults().withRowsPerFragment(rowsPerFile));
    }

    @Override
    public Handle open(String location) {
        Table table = session.open(location);
        Snapshot snapshot = table.latest();
        return new Handle() {
            @Override
            public Read scan() {
                return () -> snapshot.scan().read();
            }

            @Override
            public Read scan(List<String> columns) {
                return () -> snapshot.scan().select(columns).read();
            }

            @Override
            public Read take(String column, long[] positions) {
                return () -> snapshot.scan().select(column).take(positions);
            }

            @Override
            public void backfill(List<String> columns) {
                Job job = table.job("copy")
                        .reads(columns.toArray(String[]::new))
                        .writes(columns.stream()
                                .map(snapshot.schema()::findField)
                                .map(field -> new Field(
                                        Client.copyOf(field.getName()), field.getFieldType(), field.getChildren()))
                                .toArray(Field[]::new))
                        .begin();
                job.run(input -> {
                    VectorSchemaRoot output = VectorSchemaRoot.create(job.outputs(), session.allocator());
                    try (ArrowRecordBatch buffers = new VectorUnloader(input).getRecordBatch()) {
                        new VectorLoader(output).load(buffers);
                    }
                    return output;
                });
                table.publish(job);
            }

            @Override
            public long compact() {
                table.compact();
                return table.latest().fragmentCount();
            }
        };
    }

    @Override
    public void close() {
        session.close();
    }
}
