package dev.sarissa.work;

import dev.sarissa.Commit;
import dev.sarissa.FragmentWriter;
import dev.sarissa.NewFragment;
import dev.sarissa.WriteOptions;
import java.util.Collection;

/**
 * A table, or a replacement for one, that does not exist until it is committed. Other machines can write its rows
 * meanwhile.
 */
public interface NewTable {
    /** A writer of fragments for the new schema. */
    FragmentWriter writer(WriteOptions options);

    /** Makes the table, with these fragments as its rows. It can be called once. */
    Commit commit(Collection<NewFragment> fragments);

    /** Gives the table up, and removes its metadata. It leaves fragments to their writer, and does nothing once a commit has been tried. */
    default void abort() {}
}
