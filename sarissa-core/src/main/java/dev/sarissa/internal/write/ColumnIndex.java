package dev.sarissa.internal.write;

import dev.sarissa.Commit;
import dev.sarissa.ConflictException;
import dev.sarissa.IndexType;
import dev.sarissa.InvalidInputException;
import dev.sarissa.NotFoundException;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.types.ColumnTypes;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One index of one column, as changes edit it. No edit moves a row or raises a stamp, so none makes other work stale. */
public record ColumnIndex(Column column, IndexType type) {
    /** Dropping an index lets go of this many fragments' index files in each commit. */
    private static final int FRAGMENTS_PER_COMMIT = 10_000;

    public static ColumnIndex of(Content read, String name, IndexType type) {
        Column column = read.schema().require(name);
        if (!ColumnTypes.isComparable(column.field())) {
            throw new InvalidInputException("'%s' cannot have an index: values of %s cannot be compared."
                    .formatted(name, ColumnTypes.describe(column.field())));
        }
        return new ColumnIndex(column, type);
    }

    /** From this change on, scans use the index and new files get it. */
    public Change declare() {
        return Change.of(Operation.INDEX, detail(), draft -> setDeclared(draft, true));
    }

    /** From this change on, scans ignore the index and new files do not get it. */
    public Change undeclare() {
        return Change.of(Operation.DROP_INDEX, detail(), draft -> setDeclared(draft, false));
    }

    private Effect setDeclared(Draft draft, boolean declared) {
        TableSchema schema = draft.schema();
        Column now = schema.find(column.id());
        if (now == null) {
            throw new ConflictException("Another change has just dropped the column '%s'.".formatted(column.name()));
        }
        if (isDeclared(draft) != declared) {
            Column changed = now.withIndexes(
                    other -> other == type ? declared : now.indexes().contains(other));
            draft.setSchema(schema.with(changed), draft.header().nextFieldId());
        }
        return Effect.NONE;
    }

    /** Refuses to drop an index of which there is nothing: no declaration, and no file that an interrupted drop left. */
    public ColumnIndex requireIn(Content read) {
        if (!isDeclared(read) && holders(read, 0).findAny().isEmpty()) {
            throw new NotFoundException("The column '%s' has no %s to drop.".formatted(column.name(), label()));
        }
        return this;
    }

    /** Takes an undeclared index out of every entry, so that cleanup can delete its files. Returns the last commit. */
    public Commit detach(TableContext table, Commit undeclared) {
        Commit last = undeclared;
        long next = 0;
        while (true) {
            RootContent latest = table.latest();
            List<Long> group = isDeclared(latest)
                    ? List.of()
                    : holders(latest, next).limit(FRAGMENTS_PER_COMMIT).toList();
            if (group.isEmpty()) {
                return last;
            }
            Change change = Change.of(Operation.DROP_INDEX, detail(), draft -> {
                if (!isDeclared(draft)) {
                    group.forEach(id -> edit(draft, id, file -> file.withIndex(type, null)));
                }
                return new Effect(0, group.size());
            });
            last = table.committer().commit(change).toCommit();
            next = group.get(group.size() - 1) + 1;
        }
    }

    /** The fragments, from an id on, in which some file of the column has the index. */
    private Stream<Long> holders(Content content, long firstId) {
        return content.fragmentsFrom(firstId)
                .filter(entry -> Stream.concat(
                                Stream.ofNullable(entry.value().birthColumn(column.id())),
                                content.patches(column.id(), entry.key()).stream()
                                        .flatMap(patch -> Stream.ofNullable(patch.values()))
                                        .map(Values::column))
                        .anyMatch(file -> file.index(type) != null))
                .map(Entry::key);
    }

    public boolean isDeclared(Content content) {
        Column now = content.schema().find(column.id());
        return now != null && now.indexes().contains(type);
    }

    /** Edits each file that a fragment names for the column in the draft, if the fragment is still there. */
    void edit(Draft draft, long fragmentId, UnaryOperator<FileColumn> edit) {
        Fragment fragment = draft.fragment(fragmentId);
        if (fragment == null) {
            return;
        }
        FileColumn birth = fragment.birthColumn(column.id());
        if (birth != null && !edit.apply(birth).equals(birth)) {
            draft.setFragment(fragmentId, fragment.withIndexesOf(edit.apply(birth)));
        }
        Patches.editFiles(draft, column.id(), fragmentId, edit);
    }

    String label() {
        return switch (type) {
            case ZONE_MAP -> "zone map";
            case BLOOM -> "bloom filter";
        };
    }

    String detail() {
        return label() + " on " + column.name();
    }
}
