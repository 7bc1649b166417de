package dev.sarissa.testing;

import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.internal.engine.Engine;
import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.DataFormat;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.spi.ObjectStore;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;

/** Real files, which a step of the test's finishes. */
public record FinishingFormat(DataFormat format, BiFunction<ObjectStore, DataFileWriter, WrittenFile> finish)
        implements DataFormat {
    public static Session session(
            Environment environment, BiFunction<ObjectStore, DataFileWriter, WrittenFile> finish) {
        SessionOptions options = SessionOptions.defaults();
        Engine.Parts real = Engine.Parts.defaults(options);
        return Engine.create(
                options,
                new Engine.Parts(
                        environment,
                        real.stores(),
                        allocator -> new FinishingFormat(real.format().apply(allocator), finish)));
    }

    @Override
    public DataFiles files(ObjectStore store, Function<String, ObjectStore> bases) {
        return new ForwardingFiles(format.files(store, bases)) {
            @Override
            public DataFileWriter create(ObjectId id, List<Field> fields) {
                return new Writer(super.create(id, fields), store, finish);
            }
        };
    }

    @Override
    public DataFiles exportedFiles(ObjectStore store, int minorVersion) {
        return format.exportedFiles(store, minorVersion);
    }

    @Override
    public void close() {
        format.close();
    }

    private record Writer(
            DataFileWriter file, ObjectStore store, BiFunction<ObjectStore, DataFileWriter, WrittenFile> step)
            implements DataFileWriter {
        @Override
        public void write(VectorSchemaRoot batch) {
            file.write(batch);
        }

        @Override
        public int rows() {
            return file.rows();
        }

        @Override
        public long bytesInMemory() {
            return file.bytesInMemory();
        }

        @Override
        public WrittenFile finish() {
            return step.apply(store, file);
        }

        @Override
        public void close() {
            file.close();
        }
    }
}
