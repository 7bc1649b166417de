package dev.sarissa.internal.file;

import dev.sarissa.spi.ObjectStore;

/** A kind of data file, with whatever one session keeps open to read it. */
public interface DataFormat extends AutoCloseable {
    /** One table's data files. This is cheap and loads nothing. */
    DataFiles files(ObjectStore store);

    /** The files that a table has imported from some place. Their block checksums are in the table's own store. */
    default DataFiles importedFiles(ObjectStore base, ObjectStore table) {
        return files(base);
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
