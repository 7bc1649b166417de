package dev.sarissa;

import java.util.OptionalLong;

/** Immutable settings for {@link Table#export}. */
public final class ExportOptions {
    private final OptionalLong version;
    private final boolean copy;

    private ExportOptions(OptionalLong version, boolean copy) {
        this.version = version;
        this.copy = copy;
    }

    /** The latest version, with no data copied that can be pointed at. */
    public static ExportOptions defaults() {
        return new ExportOptions(OptionalLong.empty(), false);
    }

    /** Exports this version of the table. */
    public ExportOptions withVersion(long number) {
        return new ExportOptions(OptionalLong.of(Require.positive("The version", number)), copy);
    }

    /** Whether to write all rows into the dataset, which then needs neither the table nor a pin. */
    public ExportOptions withCopy(boolean copies) {
        return new ExportOptions(version, copies);
    }

    /** See {@link #withVersion}. */
    public OptionalLong version() {
        return version;
    }

    /** See {@link #withCopy}. */
    public boolean copy() {
        return copy;
    }
}
