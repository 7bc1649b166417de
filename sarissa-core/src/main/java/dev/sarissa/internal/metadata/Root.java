package dev.sarissa.internal.metadata;

import dev.sarissa.Version;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One version of a table.
 *
 * @param nonce random, and not negative
 * @param timeMillis never earlier than the previous version's
 * @param changes a bounded summary, for history
 */
public record Root(
        long version, long nonce, long timeMillis, List<Version.Change> changes, FormatFeatures features, State state) {
    static Root read(Decoder in, TableStorage storage) {
        FormatFeatures features = FormatFeatures.read(in);
        features.checkReadable(storage.location());
        return new Root(
                in.number(),
                in.number(),
                in.number(),
                in.list(() -> new Version.Change(in.text(), in.text(), in.number(), in.number())),
                features,
                State.read(in, storage));
    }

    Encoder write(Encoder out) {
        features.write(out);
        out.number(version).number(nonce).number(timeMillis);
        out.list(
                changes,
                change -> out.text(change.operation())
                        .text(change.detail())
                        .number(change.rows())
                        .number(change.fragments()));
        state.write(out);
        return out;
    }

    public RootId id() {
        return new RootId(version, nonce);
    }

    public Header header() {
        return state.header();
    }

    public Retention retention() {
        return state.header().retention();
    }

    /** The coordinator that decides the next version, or null if the store does. */
    public @Nullable CoordinatorConfig coordinator() {
        return header().config().coordinator();
    }

    /**
     * This version with no new nodes: the trees of {@code base}, with the edits left in their top buffers. It is null if
     * there are no new nodes to avoid, or if they cannot be avoided within {@code buffered} messages a tree.
     */
    public @Nullable Root bufferedOn(Root base, int buffered) {
        if (state.unwritten().isEmpty() || !header().equals(base.header())) {
            return null;
        }
        State lean = state.withTrees(
                base.state.fragments().buffering(state.fragments(), buffered),
                base.state.keys().buffering(state.keys(), buffered));
        return lean.unwritten().isEmpty() ? new Root(version, nonce, timeMillis, changes, features, lean) : null;
    }
}
