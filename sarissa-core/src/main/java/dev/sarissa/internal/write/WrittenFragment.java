package dev.sarissa.internal.write;

import dev.sarissa.InvalidInputException;
import dev.sarissa.NewFragment;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.Handles;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.Collection;
import java.util.List;

/** A fragment whose files are durable, for the table and epoch that its writer knew. */
public record WrittenFragment(TableAddress table, long epoch, Fragment fragment, boolean isMoved)
        implements NewFragment {
    public WrittenFragment(TableAddress table, long epoch, Fragment fragment) {
        this(table, epoch, fragment, false);
    }

    @Override
    public NewFragment moved() {
        return new WrittenFragment(table, epoch, fragment, true);
    }

    @Override
    public long rows() {
        return fragment.rows();
    }

    /** The id of its file, which no other fragment has. */
    public ObjectId id() {
        return fragment.files().get(0).file().id();
    }

    /** Removes its files, which no commit may ever have named. */
    public void discard(TableContext context) {
        fragment.files().forEach(birth -> context.newFiles().discard(birth.content()));
    }

    /** The fragments behind a caller's handles, which must have been written for this table. */
    public static List<WrittenFragment> of(TableContext context, Collection<NewFragment> handles) {
        List<WrittenFragment> fragments = handles.stream()
                .map(handle -> Handles.unwrap(handle, WrittenFragment.class))
                .toList();
        fragments.forEach(fragment -> context.checkOwns(fragment.table(), "fragment"));
        return fragments;
    }

    /** The change that commits fragments. */
    public static Append change(Operation operation, List<WrittenFragment> fragments, long epochIfEmpty) {
        if (fragments.stream().map(WrittenFragment::id).distinct().count() != fragments.size()) {
            throw new InvalidInputException("A fragment is given twice. Commit each one once.");
        }
        return new Append(
                operation,
                fragments.stream().mapToLong(WrittenFragment::epoch).min().orElse(epochIfEmpty),
                fragments.stream()
                        .mapToLong(written -> written.id().millis())
                        .min()
                        .orElse(Long.MAX_VALUE),
                fragments.size(),
                fragments.stream().map(WrittenFragment::fragment).toList(),
                position -> fragments.get(Math.toIntExact(position)).isMoved());
    }
}
