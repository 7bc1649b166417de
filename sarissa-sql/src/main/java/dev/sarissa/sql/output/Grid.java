package dev.sarissa.sql.output;

import dev.sarissa.sql.value.Texts;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;

/** Lays text out in aligned columns, safe for a terminal. The first rows fix the widths, and the rest stream. */
public final class Grid {
    private static final int ROWS_MEASURED = 1000;
    private static final int CHARS_MEASURED = 1 << 20;
    private static final int PADDED_WIDTH_MAX = 60;

    private final Writer out;
    private final int[] widths;
    private final boolean[] rightAligned;
    private final List<List<String>> held = new ArrayList<>();
    private long heldChars;
    private boolean streaming;

    public Grid(Writer out, List<String> headings) throws IOException {
        this.out = out;
        this.widths = new int[headings.size()];
        this.rightAligned = new boolean[headings.size()];
        row(headings);
    }

    public Grid alignRight(int... columns) {
        for (int column : columns) {
            rightAligned[column] = true;
        }
        return this;
    }

    public void row(String... cells) throws IOException {
        row(List.of(cells));
    }

    public void row(List<String> cells) throws IOException {
        List<String> safe = cells.stream().map(Texts::printable).toList();
        if (streaming) {
            print(safe);
            return;
        }
        held.add(safe);
        for (int i = 0; i < widths.length; i++) {
            widths[i] = Math.max(widths[i], Math.min(PADDED_WIDTH_MAX, width(safe.get(i))));
            heldChars += safe.get(i).length();
        }
        if (held.size() > ROWS_MEASURED || heldChars > CHARS_MEASURED) {
            finish();
        }
    }

    /** Prints the rows that are held for measuring. */
    public void finish() throws IOException {
        streaming = true;
        for (List<String> row : held) {
            print(row);
        }
        held.clear();
    }

    private void print(List<String> cells) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < widths.length; i++) {
            String cell = cells.get(i);
            String padding = " ".repeat(Math.max(0, widths[i] - width(cell)));
            line.append(i == 0 ? "" : "  ").append(rightAligned[i] ? padding + cell : cell + padding);
        }
        out.write(line.toString().stripTrailing() + "\n");
    }

    /** The terminal cells that text takes: none for a combining mark, and two for East Asian scripts and emoji. */
    private static int width(String text) {
        return text.codePoints()
                .map(c -> {
                    if (c < 0x300) {
                        return 1;
                    }
                    int type = Character.getType(c);
                    if (type == Character.NON_SPACING_MARK || type == Character.FORMAT) {
                        return 0;
                    }
                    boolean wide = (c >= 0x2e80 && c <= 0xa4cf)
                            || (c >= 0xac00 && c <= 0xd7a3)
                            || (c >= 0xff01 && c <= 0xff60)
                            || c >= 0x1f300;
                    return wide ? 2 : 1;
                })
                .sum();
    }
}
