package dev.sarissa.internal.change;

import dev.sarissa.InvalidInputException;
import dev.sarissa.NewFragment;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.model.Fragment;
import dev.sarissa.internal.object.ObjectId;
import dev.sarissa.internal.table.TableAddress;
import java.util.List;

/** A fragment whose files are durable, for the table and epoch that its writer knew. */
public record WrittenFragment(TableAddress table, long epoch, Fragment fragment) implements NewFragment {
    @Override
    public long rows() {
        return fragment.rows();
    }

    /** The id of its file, which no other fragment has. */
    public ObjectId id() {
        return fragment.files().get(0).file().id();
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
                fragments.stream().map(WrittenFragment::fragment).toList());
    }
}
