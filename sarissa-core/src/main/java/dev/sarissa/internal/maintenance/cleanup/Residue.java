package dev.sarissa.internal.maintenance.cleanup;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.computed.Definitions;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.ColumnPointer;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.Rewrite;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.CellMarks;
import dev.sarissa.internal.metadata.model.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a version's metadata still holds of values that it does not show:
 *
 * <ul>
 *   <li>Replaced entries, with their bounds or error messages, that lie in a tree below the messages which replace them.
 *   <li>The bounds in the patches of rewritten fragments. Only their rows and stamps are needed, so they become traces.
 *   <li>The error messages of a function that has been replaced, or whose input has been dropped. They may quote that input.
 *   <li>The predicate of a delete, in the root's history. Any later root lacks it.
 * </ul>
 */
final class Residue {
    private static final int COLUMNS_PER_COMMIT = 16;

    private final RootContent content;
    private final TableStorage storage;

    Residue(RootContent content) {
        this.content = content;
        storage = content.storage();
    }

    boolean exists() {
        State state = content.root().state();
        return hasPredicate(content.root())
                || state.fragments().holdsReplaced(any -> true)
                || state.columns().holdsReplaced(any -> true)
                || columns().findAny().isPresent();
    }

    static boolean hasPredicate(Root root) {
        return root.changes().stream()
                .anyMatch(change -> change.operation().equals(Operation.DELETE.label())
                        && !change.detail().isEmpty());
    }

    private Stream<Integer> columns() {
        return ColumnPointer.versions(content.root().state().columns()).keySet().stream()
                .filter(fieldId -> content.manifest(fieldId).holdsReplaced(replaced -> replaced.files() > 0)
                        || storage.marks(content.pointer(fieldId)).holdsReplaced(replaced -> replaced.rows() > 0)
                        || rewrittenWithValues(fieldId).findAny().isPresent()
                        || withDeadMessages(fieldId).findAny().isPresent());
    }

    /** Cleanup removes a fragment's patches no later than its forwarding entry. */
    private Stream<Long> rewrittenWithValues(int fieldId) {
        return content.root()
                .state()
                .rewrites()
                .scan()
                .filter(entry -> entry.key() == Rewrite.sourceKey(Rewrite.fragmentId(entry.key())))
                .map(entry -> Rewrite.fragmentId(entry.key()))
                .filter(id -> content.patches(fieldId, id).stream().anyMatch(patch -> patch.values() != null));
    }

    private Stream<Long> withDeadMessages(int fieldId) {
        Column column = content.schema().find(fieldId);
        if (column == null) {
            return Stream.empty();
        }
        // Marks from before a new function keep the old one's errors, which no longer show. Its inputs are not known
        // any more.
        long deadBelow =
                Definitions.dropped(content.schema(), column.definition()).isEmpty()
                        ? column.definition().getOutdated().getStamp()
                        : Long.MAX_VALUE;
        return content.marked(fieldId, 0, Long.MAX_VALUE, totals -> totals.rows() > 0)
                .filter(id -> {
                    CellMarks marks = requireNonNull(content.marks(fieldId, id));
                    return marks.revision() < deadBelow && !marks.equals(marks.withoutMessages());
                });
    }

    /** Removes it from the latest version, and returns the version that is free of it. */
    long remove(TableContext table) {
        List<Integer> left = new ArrayList<>(columns().toList());
        long version;
        do {
            List<Integer> group = left.subList(0, Math.min(COLUMNS_PER_COMMIT, left.size()));
            version = table.committer().commit(removal(List.copyOf(group))).version();
            group.clear();
        } while (!left.isEmpty());
        return version;
    }

    private Change removal(List<Integer> fieldIds) {
        return Change.of(Operation.PURGE, "", draft -> {
            ReadVersions.checkFiles(
                    draft.header(), Operation.PURGE, content.header().epoch(), Long.MAX_VALUE);
            List<Integer> remaining = fieldIds.stream()
                    .filter(fieldId -> draft.schema().find(fieldId) != null)
                    .toList();
            for (int fieldId : remaining) {
                rewrittenWithValues(fieldId)
                        .forEach(id -> draft.setPatches(
                                fieldId,
                                id,
                                draft.patches(fieldId, id).stream()
                                        .map(patch -> patch.moved(patch.rows(), null))
                                        .toList()));
                withDeadMessages(fieldId)
                        .forEach(id -> Optional.ofNullable(draft.marks(fieldId, id))
                                .ifPresent(marks -> draft.setMarks(fieldId, id, marks.withoutMessages())));
            }
            // A commit with the same header may be stored as edits of the old nodes, which would then stay.
            draft.setHeader(draft.header().withCleanup(0, 0));
            draft.scrub(remaining);
            return Effect.NONE;
        });
    }
}
