package dev.sarissa;

import java.util.Locale;

/** The kinds of index that a column can have. An index only excludes rows, so it never changes a result. */
public enum IndexType {
    /** The least and greatest value of every 4,096 rows. It serves any comparison, where near rows have near values. */
    ZONE_MAP,

    /** A bloom filter for every 4,096 rows, at 3 bytes a row. It serves {@code =} and {@code IN}, in any order. */
    BLOOM;

    /** What the command, Python and Spark call it: {@code zonemap} or {@code bloom}. */
    public String word() {
        return name().replace("_", "").toLowerCase(Locale.ROOT);
    }
}
