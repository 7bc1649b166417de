package dev.sarissa.internal.write;

import dev.sarissa.InvalidInputException;
import dev.sarissa.NotFoundException;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.Tag;
import dev.sarissa.internal.metadata.proto.TaggedProtos.UndoneChanges;
import dev.sarissa.internal.metadata.tree.Totals;
import dev.sarissa.internal.metadata.tree.Tree;
import dev.sarissa.types.Names;
import dev.sarissa.types.NearNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Changes that refer to an earlier version: tagging it, and restoring it. */
public final class VersionChanges {
    private VersionChanges() {}

    /**
     * The version must have existed. A cleanup commits its floor, then reads the tags, and then deletes. A tag that lands
     * before that commit is read, and one that lands after it meets the floor here.
     */
    public static Change tag(String name, long version) {
        Names.check("tag", name);
        return Change.of(Operation.TAG, name, draft -> {
            TableContext.checkRetained(version, draft.header(), draft.tags().tree());
            Tag existing = find(name, draft.tags().tree()).orElse(null);
            if (existing == null) {
                List<Tag> bucket = bucket(draft, name);
                bucket.add(new Tag(name, version));
                draft.tags().set(Tag.key(name), List.copyOf(bucket));
            } else if (existing.version() != version) {
                throw new InvalidInputException(
                        "The tag '%s' already names version %d. Delete it first, or choose another name."
                                .formatted(name, existing.version()));
            }
            return Effect.NONE;
        });
    }

    public static Change deleteTag(String name) {
        return Change.of(Operation.DELETE_TAG, name, draft -> {
            List<Tag> bucket = bucket(draft, name);
            if (!bucket.removeIf(tag -> tag.name().equals(name))) {
                throw noTag(name, draft.tags().tree());
            }
            draft.tags().set(Tag.key(name), bucket.isEmpty() ? null : List.copyOf(bucket));
            return Effect.NONE;
        });
    }

    /** The version that a tag names. */
    public static long tagged(String name, Tree<List<Tag>> tags) {
        return find(name, tags).orElseThrow(() -> noTag(name, tags)).version();
    }

    private static Optional<Tag> find(String name, Tree<List<Tag>> tags) {
        return Stream.ofNullable(tags.get(Tag.key(name)))
                .flatMap(List::stream)
                .filter(tag -> tag.name().equals(name))
                .findFirst();
    }

    private static NotFoundException noTag(String name, Tree<List<Tag>> tags) {
        List<String> known = Tag.all(tags).map(Tag::name).limit(1000).toList();
        String advice = NearNames.suggest(name, known);
        if (name.matches("\\d+|\\d{4}-\\d\\d-\\d\\d.*")) {
            advice += " If it is a version's number or a time, give it as one: in Python, an int or a datetime.";
        }
        return new NotFoundException("The table has no tag '%s'.%s".formatted(name, advice));
    }

    public static Change restore(Root target) {
        return Change.of(Operation.RESTORE, "version " + target.version(), draft -> {
            TableContext.checkRetained(
                    target.version(), draft.header(), draft.tags().tree());
            draft.setHeader(draft.header().withColumnRoles(target.header().config()));
            draft.replaceContent(target.state());
            draft.setHeader(draft.header()
                    .withTagged(draft.header().tagged().toBuilder()
                            .clearUndone()
                            .addAllUndone(target.header().tagged().getUndoneList())
                            .addUndone(UndoneChanges.newBuilder()
                                    .setAfterVersion(target.version())
                                    .setBelowEpoch(draft.header().epoch()))
                            .build()));
            Totals totals = target.state().fragments().totals();
            return new Effect(totals.rows(), totals.entries());
        });
    }

    private static List<Tag> bucket(Draft draft, String name) {
        return new ArrayList<>(Objects.requireNonNullElse(draft.tags().get(Tag.key(name)), List.of()));
    }
}
