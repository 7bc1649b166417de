package dev.sarissa.server.internal.service;

import java.util.Collection;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What a caller may do.
 *
 * @param name the token's, or empty if it has none
 * @param tables the directories under the root that it reaches, or null for all
 * @param columns the columns that it may write, which are none for a reader, or null if it may make any change
 */
public record Grant(
        String name, @Nullable Set<String> tables, @Nullable Set<String> columns) {
    public static final Grant EVERYTHING = new Grant("", null, null);

    /** What a call needs of its caller. */
    enum Need {
        /** It stores nothing. */
        READ,
        /** It gives {@link #requireColumns} all that it would write, once it has resolved the names and before it writes. */
        COLUMNS,
        /** The right to every write. A new call takes this, until someone has thought about limited tokens. */
        ALL
    }

    void admit(String call, Need need) {
        if (need == Need.ALL || (need == Need.COLUMNS && readsOnly())) {
            requireAllWrites("call '%s'".formatted(call));
        }
    }

    private boolean readsOnly() {
        return columns != null && columns.isEmpty();
    }

    boolean reaches(String table) {
        return tables == null || tables.contains(table);
    }

    /** The answer is the same whether or not the table exists. */
    void requireTable(String table) {
        if (!reaches(table)) {
            throw denied("use '%s'".formatted(table), "reaches only " + new TreeSet<>(tables));
        }
    }

    void requireColumns(Collection<String> written) {
        for (String column : written) {
            if (columns != null && !columns.contains(column)) {
                requireAllWrites("write the column '%s'".formatted(column));
            }
        }
    }

    /**
     * The key under which its change is recorded. Two owners who both call a change "batch-1" mean different changes. A
     * key that Sarissa has made, or has reported in this form, stays as it is, and so does the empty one, which is refused.
     */
    String keyFor(String key) {
        String prefix = name + ":";
        return columns == null || key.matches("|@[0-9a-f]+") || key.startsWith(prefix) ? key : prefix + key;
    }

    /** Refuses a limited token. {@code deed} ends the sentence "It may not". */
    void requireAllWrites(String deed) {
        if (columns != null) {
            throw denied(deed, readsOnly() ? "is read-only" : "writes only the columns " + new TreeSet<>(columns));
        }
    }

    private DeniedException denied(String deed, String limit) {
        return new DeniedException("The token '%s' may not %s: it %s. Ask the server's operator for one that may."
                .formatted(name, deed, limit));
    }
}
