package dev.sarissa.internal.merge;

import dev.sarissa.ConflictException;
import dev.sarissa.FragmentWriter;
import dev.sarissa.InvalidInputException;
import dev.sarissa.MergeOptions;
import dev.sarissa.MergeOptions.WhenMatched;
import dev.sarissa.MergeOptions.WhenNotMatched;
import dev.sarissa.Session;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.ChangeKey;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.commit.Outcome;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.write.Edit;
import dev.sarissa.internal.write.EditShare;
import dev.sarissa.internal.write.SchemaChanges;
import dev.sarissa.internal.write.TableEditor;
import dev.sarissa.internal.write.WrittenFragment;
import dev.sarissa.work.RowEditor;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** One join of the given rows with one version, and the files that it writes. Unless they may have been committed, it removes them when it is closed. */
final class MergeAttempt implements AutoCloseable {
    private static final long BATCH_BYTES_MAX = 32 << 20;

    private final Session session;
    private final TableContext table;
    private final RootContent read;
    private final MergeOptions options;
    private final GivenRows given;

    /** The keys, and then the others. */
    private final List<Column> columns;

    private final List<Column> values;
    private final List<Column> added;
    private final TableEditor editor;
    private final RowEditor.Sink edits;
    private final CellComparer comparer;
    private final long batchBytes;
    private FragmentWriter.@Nullable Sink insertions;
    private @Nullable EditShare share;
    private List<WrittenFragment> inserted = List.of();
    private boolean mayHaveLanded;
    private long matched;
    private long unmatched;

    MergeAttempt(
            Session session,
            TableContext table,
            RootContent read,
            MergeOptions options,
            GivenRows given,
            List<Column> columns) {
        this.session = session;
        this.table = table;
        this.read = read;
        this.options = options;
        this.given = given;
        this.columns = columns;
        values = options.whenMatched() == WhenMatched.UPDATE
                ? columns.subList(options.keys().size(), columns.size())
                : List.of();
        added = columns.stream()
                .filter(column -> column.id() >= read.header().nextFieldId())
                .toList();
        editor = TableEditor.of(
                table,
                read,
                read.schema()
                        .withColumns(Stream.concat(read.schema().columns().stream(), added.stream())
                                .toList()));
        edits = editor.open(session);
        comparer = new CellComparer(table, read, values, edits);
        batchBytes = Math.min(BATCH_BYTES_MAX, given.chunkBytes() / 4);
    }

    private List<Column> keys() {
        return columns.subList(0, options.keys().size());
    }

    private static Schema schema(List<Column> some) {
        return new Schema(some.stream().map(Column::field).toList());
    }

    Outcome run(KeyJoin join, Supplier<ChangeKey> key) {
        try (KeyJoin.Matches matches = join.join(table, read, keys());
                MatchedRuns runs = new MatchedRuns(schema(values), table.files().allocator())) {
            for (int chunk = 0; chunk < given.chunks(); chunk++) {
                writeChunk(chunk, matches, runs);
            }
            if (given.chunks() > 1) {
                given.release();
                runs.merge(batchBytes, comparer::accept);
            }
        }
        share = (EditShare) edits.finish();
        inserted = insertions == null ? List.of() : WrittenFragment.of(table, insertions.finish());
        Edit edit = edit(share);
        Change change = change(edit);
        mayHaveLanded = true;
        try {
            return new KeyGuard(table, read, keys(), List.of(), edit, inserted).commit(change, key);
        } catch (ConflictException e) {
            mayHaveLanded = false;
            throw e;
        }
    }

    private void writeChunk(int chunk, KeyJoin.Matches matches, MatchedRuns runs) {
        List<VectorSchemaRoot> pieces = given.chunk(chunk);
        List<BitSet> found = Stream.generate(BitSet::new).limit(pieces.size()).toList();
        RowPicker picker = new RowPicker(
                pieces,
                options.keys().size(),
                schema(values),
                table.files().allocator(),
                Math.min(batchBytes, given.chunkBytes() / given.chunks()),
                given.chunks() == 1 ? comparer::accept : (addresses, batch) -> runs.add(chunk, addresses, batch));
        int firstPiece = given.firstPiece(chunk);
        matches.forEach(chunk, (address, place) -> {
            int piece = GivenRows.pieceOf(place) - firstPiece;
            found.get(piece).set(GivenRows.rowOf(place));
            matched++;
            if (options.whenMatched() == WhenMatched.DELETE) {
                edits.delete(address);
            } else if (!values.isEmpty()) {
                picker.pick(piece, GivenRows.rowOf(place), address);
            }
        });
        picker.flush();
        insertUnmatched(pieces, found);
    }

    private void insertUnmatched(List<VectorSchemaRoot> pieces, List<BitSet> found) {
        RowPicker picker = new RowPicker(
                pieces, 0, schema(columns), table.files().allocator(), batchBytes, (unused, batch) -> insert(batch));
        for (int piece = 0; piece < pieces.size(); piece++) {
            int rows = pieces.get(piece).getRowCount();
            BitSet known = found.get(piece);
            unmatched += rows - known.cardinality();
            for (int row = known.nextClearBit(0);
                    options.whenNotMatched() == WhenNotMatched.INSERT && row < rows;
                    row = known.nextClearBit(row + 1)) {
                picker.pick(piece, row, 0);
            }
        }
        picker.flush();
    }

    /** The given rows may lack columns that a new row needs, as long as none of them is new. */
    private void insert(VectorSchemaRoot batch) {
        if (insertions == null) {
            try {
                insertions = editor.writer(options.writeOptions()).open(session, batch.getSchema());
            } catch (InvalidInputException e) {
                throw new InvalidInputException(
                        "Some keys are not in the table, and their rows cannot be inserted. %s To leave them out, say when_not_matched ignore."
                                .formatted(e.getMessage()),
                        e);
            }
        }
        insertions.write(batch);
    }

    /** A row conflicts in every cell that was compared. Otherwise two merges could each write half of it, and leave one that neither gave. */
    private Edit edit(EditShare written) {
        List<String> inputs = Stream.concat(keys().stream(), values.stream())
                .filter(column -> !added.contains(column))
                .map(Column::name)
                .toList();
        return EditShare.combine(table, read, editor.schema(), inputs, List.of(written), inserted);
    }

    private Change change(Edit edit) {
        long deleted = options.whenMatched() == WhenMatched.DELETE ? matched : 0;
        long insertedRows = inserted.stream().mapToLong(WrittenFragment::rows).sum();
        List<Long> counts = List.of(
                comparer.updatedRows(),
                insertedRows,
                deleted,
                matched - deleted - comparer.updatedRows(),
                unmatched - insertedRows);
        return Change.of(Operation.MERGE, "on " + String.join(", ", options.keys()), draft -> {
            Map<Integer, Integer> ids = new HashMap<>();
            for (Column column : added) {
                if (draft.schema().find(column.name()) != null) {
                    throw new ConflictException("Another change has just made a column '%s'.".formatted(column.name()));
                }
                ids.put(column.id(), SchemaChanges.add(draft, column.field()));
            }
            return (ids.isEmpty() ? edit : edit.withFieldIds(ids))
                    .applyTo(draft)
                    .withDetails(counts);
        });
    }

    @Override
    public void close() {
        FragmentWriter.Sink rows = insertions;
        try (edits;
                rows) {
            if (!mayHaveLanded) {
                Stream.ofNullable(share).forEach(written -> written.discard(table));
                inserted.forEach(fragment -> fragment.discard(table));
            }
        }
    }
}
