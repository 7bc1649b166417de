package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.tree.EntryCodec;
import dev.sarissa.internal.metadata.tree.Tree;
import java.util.List;
import java.util.stream.Stream;

/** A name for a version, which keeps it from cleanup. */
public record Tag(String name, long version) {
    /** The tree is keyed by a hash, so several tags may share a key. */
    static final EntryCodec<List<Tag>> CODEC = new PlainCodec<>(
            (tags, out) -> out.list(tags, tag -> out.text(tag.name).number(tag.version)),
            in -> in.list(() -> new Tag(in.text(), in.number())));

    public static Stream<Tag> all(Tree<List<Tag>> tags) {
        return tags.scan().flatMap(bucket -> bucket.value().stream());
    }

    public static long key(String name) {
        return Digest.of(name).high() >>> 1;
    }
}
