package dev.sarissa.server.internal.service;

import dev.sarissa.InvalidInputException;
import org.apache.arrow.memory.BufferAllocator;

/** The batches that a client sends, which the core checks before it writes them. */
public abstract class IncomingRows extends RowStream {
    protected IncomingRows(BufferAllocator allocator) {
        super(allocator);
    }

    /** Makes the stream fail unless the client says that it has sent all, since its own input may have failed. */
    protected abstract void requireEnd();

    /** Lets a batch have other types than the stream. The stream must then be closed. */
    protected abstract void allowOtherTypes();

    /** Discards the rest, which the call does not need. */
    protected abstract void skipRest();

    public static InvalidInputException invalid(Exception cause) {
        return new InvalidInputException(
                "A batch is not valid Arrow data, so nothing was written: " + cause.getMessage(), cause);
    }

    protected static InvalidInputException unfinished() {
        return new InvalidInputException(
                "The stream closed before a message with the metadata 'end', so nothing was committed. Send that with the last batch, or with an empty one after it: in pyarrow, writer.write_with_metadata(batch, b'end').");
    }
}
