package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.proto.TaggedProtos.RootFields;
import dev.sarissa.internal.metadata.tree.NodeBatch;
import dev.sarissa.internal.metadata.tree.Tree;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * All that a version holds.
 *
 * @param maxStamp the highest stamp that any column has used
 * @param columns by field id, for the columns that were written after their fragments' birth
 * @param rewrites by {@link Rewrite#sourceKey} and {@link Rewrite#outputKey}
 */
public record State(
        Header header,
        long nextFragmentId,
        long maxStamp,
        Tree<Fragment> fragments,
        Tree<ColumnPointer> columns,
        Tree<Rewrite> rewrites,
        Tree<JobRecord> jobs,
        Tree<List<Tag>> tags,
        Tree<List<KeyRecord>> keys) {
    public static State empty(Header header, TableStorage storage) {
        return new State(
                header,
                0,
                0,
                Tree.empty(storage.fragmentNodes),
                Tree.empty(storage.pointerNodes),
                Tree.empty(storage.rewriteNodes),
                Tree.empty(storage.jobNodes),
                Tree.empty(storage.tagNodes),
                Tree.empty(storage.keyNodes));
    }

    static State read(Decoder in, TableStorage storage) {
        State state = new State(
                Header.read(in),
                in.number(),
                in.number(),
                Tree.readInline(storage.fragmentNodes, in),
                Tree.readInline(storage.pointerNodes, in),
                Tree.readInline(storage.rewriteNodes, in),
                Tree.readInline(storage.jobNodes, in),
                Tree.readInline(storage.tagNodes, in),
                Tree.readInline(storage.keyNodes, in));
        long keyBound = state.fragments.keyBound();
        if (keyBound > Fragment.MAX_ID) {
            throw new MalformedException("it has a fragment whose id does not fit a row address");
        }
        if (!state.fragments.isEmpty() && keyBound >= state.nextFragmentId) {
            throw new MalformedException("it would give out the id of a fragment that it has");
        }
        return state.withHeader(state.header.withTagged(in.tagged(RootFields.parser())));
    }

    void write(Encoder out) {
        header.write(out);
        out.number(nextFragmentId).number(maxStamp);
        trees().forEach(tree -> tree.writeInline(out));
        out.tagged(header.tagged());
    }

    /** The trees whose tops are in the root, in stored order. */
    public List<Tree<?>> trees() {
        return List.of(fragments, columns, rewrites, jobs, tags, keys);
    }

    /** Makes every node durable, so that a root can refer to them. */
    public void writeNodes(Executor executor) {
        unwritten().write(executor);
    }

    public NodeBatch unwritten() {
        NodeBatch batch = new NodeBatch();
        trees().forEach(batch::add);
        return batch;
    }

    public State withHeader(Header newHeader) {
        return new State(newHeader, nextFragmentId, maxStamp, fragments, columns, rewrites, jobs, tags, keys);
    }

    public State withTrees(Tree<Fragment> newFragments, Tree<List<KeyRecord>> newKeys) {
        return new State(header, nextFragmentId, maxStamp, newFragments, columns, rewrites, jobs, tags, newKeys);
    }
}
