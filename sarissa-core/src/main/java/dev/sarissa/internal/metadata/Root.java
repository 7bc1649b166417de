package dev.sarissa.internal.metadata;

import dev.sarissa.Version;
import dev.sarissa.internal.metadata.proto.TaggedProtos.RootFields;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One version of a table.
 *
 * @param nonce random, and not negative
 * @param timeMillis never earlier than the previous version's
 * @param clockMillis what its writer's clock said, if the time was far ahead of that, and otherwise 0
 * @param changes a bounded summary, for history
 */
public record Root(
        long version,
        long nonce,
        long timeMillis,
        long clockMillis,
        List<Version.Change> changes,
        FormatFeatures features,
        State state) {
    /** Clocks that differ by no more than this are taken to agree. */
    private static final long SKEW_MILLIS = 60_000;

    public Root(
            long version,
            long nonce,
            long timeMillis,
            List<Version.Change> changes,
            FormatFeatures features,
            State state) {
        this(version, nonce, timeMillis, 0, changes, features, state);
    }

    static Root read(Decoder in, TableStorage storage) {
        FormatFeatures features = FormatFeatures.read(in);
        features.checkReadable(storage.location());
        long version = in.number();
        long nonce = in.number();
        long timeMillis = in.number();
        List<Version.Change> changes =
                in.list(() -> new Version.Change(in.text(), in.text(), in.number(), in.number()));
        State state = State.read(in, storage);
        RootFields fields = state.header().tagged();
        return new Root(
                version,
                nonce,
                timeMillis,
                fields.getClockMillis(),
                signed(changes, fields.getAuthorsList()),
                features,
                withOwnFields(state, 0, List.of()));
    }

    private static List<Version.Change> signed(List<Version.Change> changes, List<String> authors) {
        if (authors.isEmpty()) {
            return changes;
        }
        if (authors.size() != changes.size()) {
            throw new MalformedException("it has another number of authors than of changes");
        }
        return IntStream.range(0, changes.size())
                .mapToObj(i -> {
                    Version.Change change = changes.get(i);
                    return new Version.Change(
                            change.operation(), change.detail(), change.rows(), change.fragments(), authors.get(i));
                })
                .toList();
    }

    /** These are stored among the header's fields, but kept out of the header, a change of which makes every draft start again. */
    private static State withOwnFields(State state, long clockMillis, List<String> authors) {
        RootFields fields = state.header().tagged();
        return fields.getClockMillis() == clockMillis && fields.getAuthorsList().equals(authors)
                ? state
                : state.withHeader(state.header()
                        .withTagged(fields.toBuilder()
                                .setClockMillis(clockMillis)
                                .clearAuthors()
                                .addAllAuthors(authors)
                                .build()));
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
        List<String> authors = changes.stream().map(Version.Change::author).toList();
        withOwnFields(state, clockMillis, authors.stream().allMatch(String::isEmpty) ? List.of() : authors)
                .write(out);
        return out;
    }

    public RootId id() {
        return new RootId(version, nonce);
    }

    /** The {@link #clockMillis} of the next root, whose writer's clock says this. */
    public long nextClockMillis(long nowMillis) {
        return isAheadOf(nowMillis) ? Math.max(nowMillis, clockMillis) : 0;
    }

    public boolean isAheadOf(long nowMillis) {
        return timeMillis - nowMillis > SKEW_MILLIS;
    }

    /**
     * When it was committed. Times never fall, or a slow clock would make new versions look old enough to expire. So one commit
     * from a clock that is a month ahead dates a month of versions. A time that lies in the caller's future gives way to the
     * clock of the version's own writer.
     */
    public long timeBy(long nowMillis) {
        return isAheadOf(nowMillis) && clockMillis != 0 ? clockMillis : timeMillis;
    }

    /** Whether its own writer's clock was in the caller's future. */
    public boolean isUndated(long nowMillis) {
        return timeBy(nowMillis) - nowMillis > SKEW_MILLIS;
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
        return lean.unwritten().isEmpty()
                ? new Root(version, nonce, timeMillis, clockMillis, changes, features, lean)
                : null;
    }
}
