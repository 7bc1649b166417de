package dev.sarissa.types;

import dev.sarissa.InvalidInputException;
import dev.sarissa.SarissaException;
import dev.sarissa.StorageException;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/** Reads Arrow streams, whose checked exceptions say too little. */
public final class Batches {
    private Batches() {}

    /** The schema of a reader, which may have to read its source for it. */
    public static Schema schema(ArrowReader reader) {
        try {
            return reader.getVectorSchemaRoot().getSchema();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** The size of a batch's values in memory. */
    public static long bytes(VectorSchemaRoot batch) {
        long bytes = 0;
        for (FieldVector vector : batch.getFieldVectors()) {
            bytes += bytes(vector);
        }
        return bytes;
    }

    /** A vector's size in memory. {@code getBufferSize} is an int, which large types overflow. */
    public static long bytes(FieldVector vector) {
        long bytes = 0;
        for (ArrowBuf buffer : vector.getFieldBuffers()) {
            bytes += buffer.readableBytes();
        }
        for (FieldVector child : vector.getChildrenFromFields()) {
            bytes += bytes(child);
        }
        return bytes;
    }

    /** Passes on each batch that has rows, and leaves the reader open. */
    public static void forEach(ArrowReader reader, Consumer<VectorSchemaRoot> action) {
        forEachWhile(reader, batch -> {
            action.accept(batch);
            return true;
        });
    }

    private static void forEachWhile(ArrowReader reader, Predicate<VectorSchemaRoot> wantsMore) {
        try {
            boolean more = true;
            while (more && reader.loadNextBatch()) {
                more = reader.getVectorSchemaRoot().getRowCount() == 0 || wantsMore.test(reader.getVectorSchemaRoot());
            }
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** Passes on each batch of one of our own readers, and closes it. */
    public static void drain(ArrowReader reader, Consumer<VectorSchemaRoot> action) {
        drainWhile(reader, batch -> {
            action.accept(batch);
            return true;
        });
    }

    /** The same, until the action returns false. */
    public static void drainWhile(ArrowReader reader, Predicate<VectorSchemaRoot> wantsMore) {
        try (reader) {
            forEachWhile(reader, wantsMore);
        } catch (IOException e) {
            throw new StorageException("Could not close a reader: " + e.getMessage(), e);
        }
    }

    private static SarissaException unreadable(IOException e) {
        if (e.getCause() instanceof SarissaException cause) {
            return cause;
        }
        return new InvalidInputException("Could not read the rows to write: " + e.getMessage(), e);
    }
}
