package dev.sarissa.cli.internal.corpus;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Stand-ins for tokenizers and models. Each is a cheap, pure function whose output has the shape of the real one's. */
final class Features {
    private static final int VOCABULARY = 50_257;
    private static final int CHARS_PER_TOKEN = 4;
    private static final int CHARS_PER_VECTOR = 100;
    private static final int KEYWORD_CHARS_MIN = 9;
    private static final int KEYWORDS_MAX = 16;

    private Features() {}

    /** A computed column's value from that of its input, both as {@link CorpusValues} has them. */
    static @Nullable Object compute(CorpusColumn column, @Nullable Object input) {
        if (input == null) {
            return null;
        }
        return switch (column) {
            case ID, TEXT, IMAGE -> throw new IllegalArgumentException(column + " is not computed.");
            case TOKENS -> tokens((String) input);
            case EMBEDDING -> vector(new SplittableRandom(input.hashCode()), CorpusColumn.EMBEDDING_FLOATS);
            case MULTIVECTOR -> vectors(~input.hashCode(), ((String) input).length() / CHARS_PER_VECTOR);
            case PATCHES -> vectors(Arrays.hashCode((byte[]) input), 1 + ((byte[]) input).length % 16);
            case META -> meta((String) input);
            case THUMBNAIL -> thumbnail((byte[]) input);
            case TITLE -> ((String) input).substring(0, 60).replace('\n', ' ');
            case WORDS ->
                ((String) input).chars().filter(Character::isWhitespace).count() + 1;
            case SCORE -> letterShare((String) input);
            case HELD_OUT -> (Long) input % 10 == 0;
        };
    }

    /** Equal pieces of text get equal ids, so some ids are frequent and most are rare. */
    private static int[] tokens(String text) {
        int[] tokens = new int[text.length() / CHARS_PER_TOKEN];
        for (int at = 0; at < tokens.length * CHARS_PER_TOKEN; at++) {
            tokens[at / CHARS_PER_TOKEN] = (tokens[at / CHARS_PER_TOKEN] * 131 + text.charAt(at)) % VOCABULARY;
        }
        return tokens;
    }

    /** The floats are bell-shaped around zero, and use every bit of their mantissas. */
    private static float[] vector(SplittableRandom random, int floats) {
        float[] vector = new float[floats];
        for (int i = 0; i < floats; i++) {
            long bits = random.nextLong();
            vector[i] = ((bits >> 32) + (int) bits) * 0x1p-35f;
        }
        return vector;
    }

    private static Object[] vectors(long seed, int count) {
        SplittableRandom random = new SplittableRandom(seed);
        Object[] vectors = new Object[count];
        Arrays.setAll(vectors, i -> vector(random, CorpusColumn.MULTIVECTOR_FLOATS));
        return vectors;
    }

    private static Object @Nullable [] meta(String text) {
        if (text.hashCode() % 50 == 0) {
            return null;
        }
        List<String> keywords = new ArrayList<>();
        int start = 0;
        for (int at = 0; at < text.length() && keywords.size() < KEYWORDS_MAX; at++) {
            if (!Character.isLetter(text.charAt(at))) {
                if (at - start >= KEYWORD_CHARS_MIN) {
                    keywords.add(text.substring(start, at));
                }
                start = at + 1;
            }
        }
        String url = "https://example.org/pages/" + Integer.toHexString(text.hashCode());
        return new Object[] {url, text.length(), keywords.toArray()};
    }

    private static byte[] thumbnail(byte[] image) {
        byte[] thumbnail = new byte[Math.min(1024, image.length / 16)];
        for (int i = 0; i < thumbnail.length; i++) {
            thumbnail[i] = image[i * (image.length / thumbnail.length)];
        }
        return thumbnail;
    }

    private static double letterShare(String text) {
        return (double) text.chars().filter(Character::isLetter).count() / text.length();
    }
}
