package dev.sarissa.internal.write;

import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.model.Fragment;
import java.util.List;
import java.util.Map;

/**
 * Something that is built from a data file that a table already has, and then noted in the entries that name the file:
 * an index, or block checksums. A {@link FilePass} gives it to every file that lacks it.
 */
interface Attachment<R extends FileTask.Built> {
    /**
     * An entry whose file lacks it.
     *
     * @param fieldId the column of the entry, if it has one
     * @param rows the fragment's rows that the entry holds
     * @param weight the task's share of the work that one commit should take
     */
    record Need(long fragmentId, int fieldId, long rows, FileTask task, double weight) {}

    /** Its name in a sentence. */
    String detail();

    /** Is shown the latest version before each group and after the last, and throws if the pass should stop. */
    void review(Content content);

    List<Need> needs(Content content, long fragmentId, Fragment fragment);

    /** Whether an earlier result can still be committed to this content. */
    default boolean isUsable(R built, Content content) {
        return true;
    }

    /** The change that notes the results in those entries, found in {@code read}, that still name the same files. */
    Change attach(Content read, List<Need> needs, Map<FileTask.Target, R> built);
}
