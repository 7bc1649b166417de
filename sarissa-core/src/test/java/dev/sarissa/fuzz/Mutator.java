package dev.sarissa.fuzz;

import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The random choices of one case, and the edits that it makes to a sound input. */
public final class Mutator {
    private static final long[] EDGES = {
        0,
        1,
        2,
        3,
        7,
        8,
        63,
        64,
        127,
        128,
        255,
        4096,
        65_535,
        65_536,
        1 << 24,
        1 << 28,
        1 << 30,
        Integer.MAX_VALUE - 8,
        Integer.MAX_VALUE,
        1L << 31,
        0xffff_fffeL,
        0xffff_ffffL,
        1L << 32,
        1L << 62,
        Long.MAX_VALUE,
        Long.MIN_VALUE,
        -8,
        -2,
        -1
    };
    private static final Pattern TOKEN = Pattern.compile("\\w+|\\S");

    private final SplittableRandom random;

    /** Finds the parts of an input that follow their length as a varint, and gives the positions of those varints. */
    public interface Outline {
        Outline FLAT = bytes -> List.of();

        List<Integer> parts(byte[] bytes);
    }

    public Mutator(long seed) {
        random = new SplittableRandom(seed);
    }

    public SplittableRandom random() {
        return random;
    }

    public boolean oneIn(int cases) {
        return random.nextInt(cases) == 0;
    }

    public <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** A number at which sizes and counts tend to go wrong. */
    public long edge() {
        return EDGES[random.nextInt(EDGES.length)];
    }

    /** Edits the input, or one of its parts, whose length it then corrects so that the parser gets that far. */
    public byte[] edit(byte[] bytes, Outline outline, Outline ofParts) {
        List<Integer> parts = outline.parts(bytes);
        if (parts.isEmpty() || oneIn(4)) {
            return edit(bytes);
        }
        int at = pick(parts);
        Decoder in = new Decoder(Arrays.copyOfRange(bytes, at, bytes.length));
        byte[] part = edit(in.bytes(), ofParts, ofParts);
        return splice(
                bytes,
                at,
                bytes.length - in.remaining(),
                new Encoder().bytes(part).toByteArray());
    }

    /** One edit or a few, which may change the size. */
    public byte[] edit(byte[] bytes) {
        if (bytes.length == 0) {
            return varint(edge());
        }
        int at = random.nextInt(bytes.length);
        int end = Math.min(bytes.length, at + 1 + random.nextInt(24));
        byte[] edited = switch (random.nextInt(12)) {
            case 0 -> Arrays.copyOf(bytes, at);
            case 1 -> splice(bytes, at, end, new byte[0]);
            case 2 -> splice(bytes, at, at, Arrays.copyOfRange(bytes, at, end));
            case 3, 4, 5 -> splice(bytes, at, endOfVarint(bytes, at), varint(edge()));
            default -> overwrite(bytes, 0, bytes.length);
        };
        return oneIn(5) ? edit(edited) : edited;
    }

    /** One edit that starts within a range, and moves nothing. */
    public byte[] overwrite(byte[] bytes, int from, int to) {
        byte[] edited = bytes.clone();
        int at = random.nextInt(from, to);
        switch (random.nextInt(6)) {
            case 0 -> edited[at] ^= (byte) (1 << random.nextInt(Byte.SIZE));
            case 1 -> edited[at] = (byte) random.nextInt();
            case 2, 3 -> edited[at] += (byte) (random.nextInt(1, 5) * (oneIn(2) ? 1 : -1));
            default -> {
                int width = 1 << random.nextInt(4);
                int start = oneIn(2) ? at : Math.max(from, at - at % width);
                byte[] word = ByteBuffer.allocate(Long.BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(edge())
                        .array();
                System.arraycopy(word, 0, edited, start, Math.min(width, bytes.length - start));
            }
        }
        return edited;
    }

    /** Drops, repeats or replaces a token of a text, or a few. */
    public String edit(String text, List<String> words) {
        List<MatchResult> tokens = TOKEN.matcher(text).results().toList();
        if (tokens.isEmpty()) {
            return pick(words);
        }
        MatchResult token = pick(tokens);
        String replacement = switch (random.nextInt(10)) {
            case 0 -> "";
            case 1 ->
                (token.group() + (oneIn(2) ? " " : "")).repeat(text.length() > 5000 ? 2 : 1 << random.nextInt(1, 14));
            case 2 -> Long.toString(edge());
            case 3 -> String.valueOf((char) random.nextInt(oneIn(2) ? 128 : 1 << 16));
            case 4, 5 -> pick(tokens).group();
            case 6 -> pick(words) + " " + token.group();
            default -> pick(words);
        };
        String edited = text.substring(0, token.start()) + replacement + text.substring(token.end());
        return oneIn(4) ? edit(edited, words) : edited;
    }

    public static byte[] splice(byte[] bytes, int from, int to, byte[] replacement) {
        return ByteBuffer.allocate(bytes.length - (to - from) + replacement.length)
                .put(bytes, 0, from)
                .put(replacement)
                .put(bytes, to, bytes.length - to)
                .array();
    }

    private static byte[] varint(long value) {
        return new Encoder().number(value).toByteArray();
    }

    private static int endOfVarint(byte[] bytes, int start) {
        int at = start;
        while (at < bytes.length - 1 && bytes[at] < 0) {
            at++;
        }
        return at + 1;
    }
}
