package dev.sarissa.internal.file;

import dev.sarissa.spi.ObjectStore;
import java.util.function.Function;

/** A kind of data file, with whatever one session keeps open to read it. */
public interface DataFormat extends AutoCloseable {
    /**
     * One table's data files. This is cheap and loads nothing.
     *
     * @param bases gives the store of a place that the table has imported files from
     */
    DataFiles files(ObjectStore store, Function<String, ObjectStore> bases);

    /** Data files that all lie in one store. */
    default DataFiles files(ObjectStore store) {
        return files(store, base -> store);
    }

    /**
     * The files of an export, which are written so that other programs see the same values with no help.
     *
     * @param minorVersion the x of their version 2.x: 1, or 0 if no struct is null
     */
    default DataFiles exportedFiles(ObjectStore store, int minorVersion) {
        return files(store);
    }

    @Override
    void close();
}
