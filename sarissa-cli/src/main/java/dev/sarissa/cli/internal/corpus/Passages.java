package dev.sarissa.cli.internal.corpus;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Any number of passages of 200 to 4,000 characters, cut from real text.
 *
 * <p>One round of passages covers the text once, in a shuffled order. The next round has the same order, with every cut
 * moved on a little. So whole values do not repeat, and words recur only after as many bytes as the text has: a
 * compressor whose window is smaller than that gains next to nothing from the repetition.
 */
public final class Passages implements Serializable {
    private static final long serialVersionUID = 1;

    private static final int CHARS_MIN = 200;
    private static final int CHARS_MAX = 4000;
    private static final int SHIFT_CHARS = 31;

    /** The pages of docs/ that the build puts beside this class. */
    private static final List<String> MANUAL =
            List.of("architecture", "cli", "format", "jobs", "operations", "python", "reading", "s3", "spark");

    private record Cut(int start, int length) implements Serializable {}

    /** The text, followed by its own start, so that a passage can run over the end. */
    private final String ring;

    private final int length;
    private final List<Cut> cuts = new ArrayList<>();

    /** Indentation and repeated lines, such as imports, are left out: they would flatter every compressor. */
    public Passages(Stream<String> documents) {
        String text = documents
                .flatMap(String::lines)
                .map(String::strip)
                .filter(line -> line.chars().noneMatch(c -> Character.isSurrogate((char) c)))
                .distinct()
                .collect(Collectors.joining("\n"));
        length = text.length();
        if (length < CHARS_MAX) {
            throw new IllegalArgumentException("There are only %d characters to cut passages from.".formatted(length));
        }
        ring = text + text.substring(0, CHARS_MAX);
        Random random = new Random(1);
        for (int start = 0; start < length; ) {
            int chars = (int) (CHARS_MIN * StrictMath.pow((double) CHARS_MAX / CHARS_MIN, random.nextDouble()));
            cuts.add(new Cut(start, chars));
            start += chars;
        }
        Collections.shuffle(cuts, random);
    }

    /** From Sarissa's manual. It is at hand wherever the command is, but too short to judge compression by. */
    public static Passages ofManual() {
        return new Passages(MANUAL.stream().map(page -> {
            try (InputStream in = Passages.class.getResourceAsStream(page + ".md")) {
                return new String(Objects.requireNonNull(in, page).readAllBytes(), UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }));
    }

    public String get(long number) {
        Cut cut = cuts.get((int) (number % cuts.size()));
        int start = (int) ((cut.start() + number / cuts.size() * SHIFT_CHARS) % length);
        return ring.substring(start, start + cut.length());
    }
}
