package dev.sarissa.internal.lance;

import dev.sarissa.internal.model.DataFile;
import dev.sarissa.internal.store.LargeObjects;
import dev.sarissa.internal.store.ObjectStore;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.file.LanceFileReader;

/** A file that Lance can open. */
sealed interface Source {
    LanceFileReader open(BufferAllocator allocator) throws IOException;

    PageBreaks.Ranges ranges();

    /** Whether the file is temporary, and so is deleted after use. */
    boolean isCopy();

    /** The same file, with the credentials of this moment. */
    Source current();

    /** One of Lance's errors, fit to be shown. */
    Exception redact(Exception failure);

    void release();

    /** A file on this machine. */
    record Local(Path path, boolean isCopy) implements Source {
        @Override
        public LanceFileReader open(BufferAllocator allocator) throws IOException {
            return LanceFileReader.open(path.toString(), allocator);
        }

        @Override
        public PageBreaks.Ranges ranges() {
            return PageBreaks.ranges(path);
        }

        @Override
        public Source current() {
            return this;
        }

        @Override
        public Exception redact(Exception failure) {
            return failure;
        }

        @Override
        public void release() {
            if (isCopy) {
                Spool.delete(path);
            }
        }
    }

    /** An object of which Lance fetches the ranges that it needs. */
    record Remote(ObjectStore store, LargeObjects large, DataFile file, LargeObjects.Access access) implements Source {
        @Override
        public LanceFileReader open(BufferAllocator allocator) throws IOException {
            return LanceFileReader.open(access.uri(), access.options(), allocator);
        }

        @Override
        public PageBreaks.Ranges ranges() {
            return (offset, length) -> store.read(file.path(), offset, length);
        }

        @Override
        public boolean isCopy() {
            return false;
        }

        @Override
        public Source current() {
            return new Remote(store, large, file, large.access(file.path()));
        }

        @Override
        public Exception redact(Exception failure) {
            return new IOException(access.redact(String.valueOf(failure.getMessage())));
        }

        @Override
        public void release() {}
    }
}
