package dev.sarissa;

import java.util.OptionalLong;

/**
 * Immutable settings for {@link Table#export}.
 *
 * @param version see {@link #withVersion}
 * @param copy see {@link #withCopy}
 */
public record ExportOptions(OptionalLong version, boolean copy) {
    /** Refuses a version that no table has. */
    public ExportOptions {
        version.ifPresent(number -> Require.positive("The version", number));
    }

    /** The latest version, with no data copied that can be pointed at. */
    public static ExportOptions defaults() {
        return new ExportOptions(OptionalLong.empty(), false);
    }

    /** Exports this version of the table. */
    public ExportOptions withVersion(long number) {
        return new ExportOptions(OptionalLong.of(number), copy);
    }

    /** Whether to write all rows into the dataset, which then needs neither the table nor a pin. */
    public ExportOptions withCopy(boolean copies) {
        return new ExportOptions(version, copies);
    }
}
