package dev.sarissa.internal.metadata.tree;

/** Sums over entries. What counts as a file, a row and a byte is up to each {@link EntryCodec}. */
public record Totals(long entries, long files, long rows, long bytes) {
    public static final Totals ZERO = new Totals(0, 0, 0, 0);
    public static final Totals ONE_ENTRY = new Totals(1, 0, 0, 0);

    Totals plus(Totals other) {
        return new Totals(entries + other.entries, files + other.files, rows + other.rows, bytes + other.bytes);
    }

    Totals minus(Totals other) {
        return new Totals(entries - other.entries, files - other.files, rows - other.rows, bytes - other.bytes);
    }
}
