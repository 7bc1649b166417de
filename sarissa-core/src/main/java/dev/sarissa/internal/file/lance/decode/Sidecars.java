package dev.sarissa.internal.file.lance.decode;

import dev.sarissa.internal.file.lance.range.RangeSource;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.OptionalLong;

/** The files that hold a data file's larger blobs. It is thread-safe. */
public interface Sidecars {
    /** Those of one of the table's own files. */
    Sidecars NONE = (number, bytes) -> {
        throw new MalformedException("it refers to a sidecar file, and can have none");
    };

    /** Checked bytes of one of them. If its size is not given, that may take a request. */
    RangeSource open(long number, OptionalLong bytes);
}
