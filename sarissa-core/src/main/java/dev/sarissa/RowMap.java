package dev.sarissa;

/** Translates row addresses from one version to a later one, for indexes that are kept outside the table. */
public interface RowMap {
    /** The address of a row that has been deleted. */
    long DELETED = -1;

    /** The version that addresses are translated to. */
    long targetVersion();

    /** The row's address in the target version, or {@link #DELETED}. */
    long translate(long rowAddress);

    /** Translates many addresses, keeping their order. */
    long[] translate(long[] rowAddresses);
}
