package dev.sarissa.internal.interchange;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.format.Layout;
import dev.sarissa.internal.model.DataFile;

/** Keeps a table's files out of reach of a Lance dataset's cleanup, and the other way round. */
final class Locations {
    private Locations() {}

    static void checkApart(String table, String dataset) {
        if (isWithin(table, dataset)
                || isWithin(dataset, table + "/" + DataFile.DIRECTORY)
                || isWithin(dataset, table + "/" + Layout.DIRECTORY)) {
            throw new InvalidInputException(
                    ("The table (%s) and the Lance dataset (%s) overlap, so the cleanup of one could delete files of"
                                    + " the other. Give each a directory of its own.")
                            .formatted(table, dataset));
        }
    }

    static boolean isWithin(String inner, String outer) {
        return (inner + "/").startsWith(outer + "/");
    }
}
