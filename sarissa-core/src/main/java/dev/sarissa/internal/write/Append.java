package dev.sarissa.internal.write;

import dev.sarissa.ConflictException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.computed.StateWriter;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.FragmentCodec;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.Settled;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.types.ColumnMatcher;
import dev.sarissa.types.PlainTypes;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Adds fragments, after removing all rows if the operation is an overwrite.
 *
 * @param startMillis the time of the oldest new file
 * @param fragments gives the same {@code count} fragments each time, so that a large change need not hold them
 * @param isMoved by position, whether a fragment is {@linkplain dev.sarissa.NewFragment#moved moved}
 */
public record Append(
        Operation operation,
        long epoch,
        long startMillis,
        long count,
        Iterable<Fragment> fragments,
        LongPredicate isMoved)
        implements Change {
    public Append(Operation operation, long epoch, long startMillis, long count, Iterable<Fragment> fragments) {
        this(operation, epoch, startMillis, count, fragments, position -> false);
    }
    /** Adds fragments that have rows but no files. */
    public static Append empty(RootContent read, long rows, int rowsPerFragment) {
        if (rows < 0) {
            throw new InvalidInputException("A row count cannot be negative, but is " + rows + ".");
        }
        if (!read.header().config().clusterFields().isEmpty()) {
            throw new InvalidInputException("Rows of a clustered table need values for its cluster columns.");
        }
        ColumnMatcher.subset(
                new Schema(List.of()), PlainTypes.NO_DICTIONARIES, read.schema().fields());
        long count = rows / rowsPerFragment + Long.signum(rows % rowsPerFragment);
        Iterable<Fragment> fragments = () -> LongStream.range(0, count)
                .mapToObj(i -> new Fragment(
                        (int) Math.min(rowsPerFragment, rows - i * rowsPerFragment), List.of(), RowSet.EMPTY, ""))
                .iterator();
        return new Append(Operation.APPEND, read.header().epoch(), Long.MAX_VALUE, count, fragments);
    }

    /** Reads what {@link #encode} has written, here or in {@link #forSchema}. That does not say whether a caller holds the fragments. */
    public static Change read(Decoder in) {
        ObjectId schema = in.optional(in::id);
        long epoch = in.number();
        long startMillis = in.number();
        List<Fragment> fragments = FragmentCodec.readAll(in);
        Append append = new Append(Operation.APPEND, epoch, startMillis, fragments.size(), fragments);
        return schema == null ? append.claiming(false) : append.forSchema(schema);
    }

    @Override
    public @Nullable Encoder encode(TableStorage storage) {
        return write(null);
    }

    private @Nullable Encoder write(@Nullable ObjectId schema) {
        if (operation != Operation.APPEND || hasMovedRows()) {
            return null;
        }
        Encoder out = new Encoder();
        out.optional(schema, out::id).number(epoch).number(startMillis);
        return FragmentCodec.writeAll(
                StreamSupport.stream(fragments.spliterator(), false).toList(), out);
    }

    boolean hasMovedRows() {
        return LongStream.range(0, count).anyMatch(isMoved);
    }

    Append withFieldIds(IntUnaryOperator newId) {
        Iterable<Fragment> renumbered = () -> StreamSupport.stream(fragments.spliterator(), false)
                .map(fragment -> fragment.withFieldIds(newId))
                .iterator();
        return new Append(operation, epoch, startMillis, count, renumbered, isMoved);
    }

    @Override
    public Effect applyTo(Draft draft) {
        ReadVersions.checkFiles(draft.header(), operation, epoch, startMillis);
        if (operation == Operation.OVERWRITE) {
            draft.replaceContent(State.empty(draft.header(), draft.storage()));
        }
        long firstId = draft.newFragmentIds(count);
        if (firstId < draft.firstUnusedId()) {
            draft.setHeader(Settled.afterLateAppend(draft.header(), firstId));
        }
        long id = firstId;
        long rows = 0;
        for (Fragment fragment : fragments) {
            draft.setFragment(id, fragment);
            if (isMoved.test(id - firstId)) {
                new StateWriter(draft).makeStale(id, fragment);
            }
            id++;
            rows += fragment.rows();
        }
        return new Effect(rows, count);
    }

    /** The same append, which is refused unless the table still has the schema of this id. */
    Change forSchema(ObjectId schema) {
        return Change.of(operation, "", () -> write(schema), draft -> {
            if (!draft.header().schema().id().equals(schema)) {
                throw new ConflictException("The schema changed while rows were appended. Append them again.");
            }
            return applyTo(draft);
        });
    }

    /**
     * The same for fragments that a caller holds, and so could give again in another set. It {@linkplain Draft#claim claims} the file of each.
     *
     * @param isOwnKey whether it has one fragment, whose file's id makes the change's key. The record of that key is then the claim
     */
    public Change claiming(boolean isOwnKey) {
        return Change.of(operation, "", () -> write(null), draft -> {
            Effect effect = applyTo(draft);
            long position = 0;
            for (Fragment fragment : fragments) {
                if (!fragment.files().isEmpty()
                        && !draft.claim(fragment.files().get(0).file().id(), !isOwnKey)) {
                    throw new InvalidInputException(
                            "The fragment at position %d has been appended before, in another set or under another key. Nothing was added. Repeat a commit exactly as it was, and append the other fragments by themselves."
                                    .formatted(position));
                }
                position++;
            }
            return effect;
        });
    }
}
