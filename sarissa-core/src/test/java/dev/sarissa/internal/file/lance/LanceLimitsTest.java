package dev.sarissa.internal.file.lance;

import static dev.sarissa.testing.LimitsPage.assertRefused;
import static dev.sarissa.testing.LimitsPage.value;

import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.ValueSizes;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.internal.storage.object.ObjectId;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Test;

/** The limits of docs/limits.md that data files set. */
class LanceLimitsTest {
    /** The value only claims its length, as it is refused before any of it is read. */
    @Test
    void valueSize() {
        long max = value("String or binary value");
        try (BufferAllocator allocator = new RootAllocator();
                LanceFormat format = new LanceFormat(() -> allocator, 0, Runnable::run);
                VarCharVector text = new VarCharVector("text", allocator);
                LargeVarBinaryVector blob = new LargeVarBinaryVector("blob", allocator)) {
            text.setSafe(1, new byte[1]);
            text.setValueCount(2);
            blob.setSafe(1, new byte[1]);
            blob.setValueCount(2);
            text.getOffsetBuffer().setInt(Integer.BYTES, 1);
            text.getOffsetBuffer().setInt(2 * Integer.BYTES, (int) max + 1);
            ValueSizes.check("text", text);

            text.getOffsetBuffer().setInt(Integer.BYTES, 0);
            blob.getOffsetBuffer().setLong(2 * Long.BYTES, 1L << 32);
            DataFiles files = format.files(new MemoryStore("memory://table"));
            for (FieldVector vector : List.of(text, blob)) {
                try (DataFileWriter writer = files.create(new ObjectId(1, 1), List.of(vector.getField()))) {
                    assertRefused("the limit is " + max, () -> writer.write(VectorSchemaRoot.of(vector)));
                }
            }
        }
    }

    @Test
    void fileInMemory() throws IOException {
        try (Spool spool = new Spool()) {
            FileDestination destination = FileDestination.of(new MemoryStore("memory://table"), spool);
            ObjectId id = new ObjectId(1, 1);
            Path staged = destination.stage(id);
            try (RandomAccessFile sparse = new RandomAccessFile(staged.toFile(), "rw")) {
                sparse.setLength(value("Data file in a `memory:` table"));
            }
            assertRefused("2 GiB", () -> destination.publish(staged, new DataFile(id, 1, Files.size(staged), 0, 0)));
        }
    }
}
