package dev.sarissa.work;

import dev.sarissa.Commit;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * An append, an overwrite or a creation as a service offers it to workers that are not trusted with files. The write and its
 * parts are tokens: short texts that name records which the table's own code has stored. Any process can serve a token, and
 * one that has been altered is refused. It is thread-safe.
 *
 * <p>Nothing changes before the commit. Cleanup deletes what no commit has taken.
 */
public interface RemoteWrite {
    /** What {@link dev.sarissa.Session#remoteWrite} finds it by. */
    String token();

    /** The key that it commits under. */
    String key();

    /** The table's columns when the write began. */
    Schema schema();

    /** The commit that the table remembers under the key, if any. It is never present for a creation. */
    Optional<Commit> committed();

    /** Writes and syncs all of {@code rows} as a part, and returns its token. */
    String write(ArrowReader rows);

    /** Commits these parts, in this order. A write commits once: a repeat changes nothing, whichever parts it names. */
    Commit commit(List<String> parts);

    /**
     * Ends a creation and deletes its parts, since there is no table whose cleanup would. It deletes none once a commit has been tried,
     * or a table is at the location: {@link dev.sarissa.Session#dropTable} does. For an append or an overwrite it does nothing.
     */
    void abort();
}
