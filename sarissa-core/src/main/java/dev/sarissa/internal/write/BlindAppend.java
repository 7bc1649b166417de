package dev.sarissa.internal.write;

import dev.sarissa.Commit;
import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Table;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.commit.ChangeKey;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.commit.Outcome;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.Root;
import java.util.Optional;
import org.apache.arrow.vector.ipc.ArrowReader;

/** {@link Table#tryAppend}: it matches columns to the schema that the session knows, and the commit checks that one. */
public final class BlindAppend {
    private BlindAppend() {}

    /** Returns nothing if it was refused, or if what the session knows is not enough to answer. Nothing is then added. */
    public static Optional<Commit> attempt(TableContext table, ArrowReader rows, WriteOptions options, ChangeKey key) {
        try {
            Root known = table.log().known();
            // A key that is known may be that of a table which has been dropped since.
            return key.outcomeIn(known.state(), Operation.APPEND).isPresent()
                    ? Optional.empty()
                    : Optional.of(write(table, known, rows, options, key).toCommit());
        } catch (InvalidInputException | ConflictException | CorruptTableException e) {
            return Optional.empty();
        }
    }

    private static Outcome write(
            TableContext table, Root known, ArrowReader rows, WriteOptions options, ChangeKey key) {
        table.committer().checkWritable(known);
        Header header = known.header();
        Append append = WrittenFragment.change(
                Operation.APPEND, RowWriter.of(table, header, options).write(table, rows), header.epoch());
        return table.committer().commit(append.forSchema(header.schema().id()), key);
    }
}
