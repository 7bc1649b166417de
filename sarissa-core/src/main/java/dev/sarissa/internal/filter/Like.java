package dev.sarissa.internal.filter;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.file.SortKeys;
import dev.sarissa.internal.storage.object.Bounds;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.PrimitiveIterator;

/**
 * {@code LIKE}, on UTF-8 bytes. Its worst case is the length of the value times that of the pattern.
 *
 * @param candidates the strings that start as the pattern does
 */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
record Like(Reference column, byte[] pattern, KeySet candidates) implements Expression.OnColumn {
    /** The wildcards, as bytes that UTF-8 never uses. */
    private static final byte ANY_RUN = (byte) 0xff;

    private static final byte ANY_CHARACTER = (byte) 0xfe;

    /** The cheapest expression for a pattern. {@code escape} is one character, or empty for none. */
    static Expression of(Reference column, String text, String escape) {
        byte[] pattern = compile(text, escape);
        int plain = 0;
        while (plain < pattern.length && pattern[plain] != ANY_RUN && pattern[plain] != ANY_CHARACTER) {
            plain++;
        }
        byte[] prefix = Arrays.copyOf(pattern, plain);
        if (plain == pattern.length) {
            return new InKeySet(column, new KeySet(List.of(prefix, KeySet.successor(prefix))));
        }
        byte[] beyond = SortKeys.afterPrefix(prefix, plain);
        List<byte[]> edges = beyond == null ? List.of(prefix) : List.of(prefix, beyond);
        boolean prefixDecides = plain == pattern.length - 1 && pattern[plain] == ANY_RUN;
        return prefixDecides ? new InKeySet(column, new KeySet(edges)) : new Like(column, pattern, new KeySet(edges));
    }

    private static byte[] compile(String text, String escape) {
        if (escape.codePointCount(0, escape.length()) > 1) {
            throw new InvalidInputException("ESCAPE takes a single character.");
        }
        int escapeCharacter = escape.isEmpty() ? -1 : escape.codePointAt(0);
        ByteArrayOutputStream pattern = new ByteArrayOutputStream();
        boolean afterRun = false;
        for (PrimitiveIterator.OfInt characters = text.codePoints().iterator(); characters.hasNext(); ) {
            int character = characters.nextInt();
            boolean run = character == '%' && character != escapeCharacter;
            if (character == escapeCharacter) {
                if (!characters.hasNext()) {
                    throw new InvalidInputException("A LIKE pattern cannot end with its escape character.");
                }
                pattern.writeBytes(Literals.utf8(Character.toString(characters.nextInt())));
            } else if (character == '_') {
                pattern.write(ANY_CHARACTER);
            } else if (!run) {
                pattern.writeBytes(Literals.utf8(Character.toString(character)));
            } else if (!afterRun) {
                pattern.write(ANY_RUN);
            }
            afterRun = run;
        }
        return pattern.toByteArray();
    }

    @Override
    public void keep(boolean truth, FilterBatch batch, BitSet rows) {
        rows.and(batch.present(column));
        ByteKeys values = batch.bytes(column);
        FilterBatch.retain(rows, row -> {
            int length = values.load(row, Integer.MAX_VALUE);
            return matches(values.bytes(), length) == truth;
        });
    }

    /**
     * On a mismatch, only the latest {@code %} takes one more character. Say {@code %a%b} has matched its a, and finds no b
     * after it. Letting the first {@code %} run on to a later a would only leave less text in which to find the b.
     */
    private boolean matches(byte[] value, int length) {
        int at = 0;
        int next = 0;
        int retryAt = 0;
        int retryNext = -1;
        while (at < length) {
            boolean more = next < pattern.length;
            if (more && pattern[next] == ANY_RUN) {
                if (++next == pattern.length) {
                    return true;
                }
                retryNext = next;
                retryAt = at;
            } else if (more && pattern[next] == ANY_CHARACTER) {
                next++;
                at = nextCharacter(value, at, length);
            } else if (more && pattern[next] == value[at]) {
                next++;
                at++;
            } else if (retryNext < 0) {
                return false;
            } else {
                retryAt = nextStart(pattern[retryNext], value, retryAt, length);
                at = retryAt;
                next = retryNext;
            }
        }
        return next == pattern.length || (next == pattern.length - 1 && pattern[next] == ANY_RUN);
    }

    /** The next place after {@code from} at which a part of the pattern that starts with {@code first} can match. */
    private static int nextStart(byte first, byte[] value, int from, int length) {
        if (first == ANY_CHARACTER) {
            return nextCharacter(value, from, length);
        }
        int at = from + 1;
        while (at < length && value[at] != first) {
            at++;
        }
        return at;
    }

    private static int nextCharacter(byte[] value, int from, int length) {
        int at = from + 1;
        while (at < length && (value[at] & 0xc0) == 0x80) {
            at++;
        }
        return at;
    }

    @Override
    public PruningRule pruningRule(boolean truth) {
        return new ColumnProbe(column, truth ? bounds -> candidates.mayHave(true, bounds) : Bounds::mayHaveValue);
    }
}
