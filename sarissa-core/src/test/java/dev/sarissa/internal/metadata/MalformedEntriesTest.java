package dev.sarissa.internal.metadata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.CorruptTableException;
import dev.sarissa.IndexType;
import dev.sarissa.fuzz.SampleTable;
import dev.sarissa.internal.metadata.RewriteMap.Source;
import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.IndexFile;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.metadata.tree.EntryCodec;
import dev.sarissa.internal.metadata.tree.TreeWriter;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;
import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.testing.Longs;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

/** Entries that are well encoded, but that contradict themselves. */
class MalformedEntriesTest {
    private static final List<RowSet> TWO_OF_TEN_ROWS =
            List.of(new RowSet.Range(8, 2), RowSet.of(RoaringBitmap.bitmapOf(0, 9)));

    private static <V> V reread(EntryCodec<V> codec, V value) {
        BlockWriter block = new BlockWriter();
        codec.write(value, block);
        Encoder out = new Encoder();
        block.writeTo(out);
        return codec.read(new BlockReader(new Decoder(out.toByteArray())));
    }

    private static RewriteMap reread(List<Integer> outputRows, Source... sources) {
        return RewriteMap.read(new Decoder(new RewriteMap(List.of(sources), outputRows)
                .write(new Encoder())
                .toByteArray()));
    }

    private static TableSchema reread(Column... columns) {
        return StoredSchema.readTable(new Decoder(
                new TableSchema(List.of(columns)).write(new Encoder()).toByteArray()));
    }

    @Test
    void aJobsColumnsLoseTheIndexesThatFormat1StoredInTheirIds() {
        Encoder stored = new Encoder();
        stored.list(List.of(7L | 2L << Integer.SIZE), stored::signed)
                .bytes(Longs.schema("x").serializeAsMessage());

        assertThat(StoredSchema.readColumns(new Decoder(stored.toByteArray())).columns())
                .containsExactly(new Column(7, Longs.field("x")));
    }

    private static void assertRefused(ThrowingCallable read) {
        assertThatThrownBy(read).isInstanceOf(MalformedException.class);
    }

    @Test
    void deletedRowsLieInTheirFragment() {
        for (RowSet deleted : TWO_OF_TEN_ROWS) {
            assertThat(reread(FragmentCodec.INSTANCE, new Fragment(10, List.of(), deleted, ""))
                            .liveRows())
                    .isEqualTo(8);
            assertRefused(() -> reread(FragmentCodec.INSTANCE, new Fragment(9, List.of(), deleted, "")));
            assertRefused(() -> reread(List.of(7), new Source(0, 9, deleted)));
        }
    }

    @Test
    void aPatchReadsRowsThatItsFileHas() {
        for (RowSet fileRows : TWO_OF_TEN_ROWS) {
            assertThat(reread(PatchCodec.INSTANCE, patch(10, fileRows))).isEqualTo(patch(10, fileRows));
            assertRefused(() -> reread(PatchCodec.INSTANCE, patch(9, fileRows)));
        }
        assertRefused(() -> reread(PatchCodec.INSTANCE, Patch.keep(1, 1, new RowSet.Range(Integer.MAX_VALUE, 1))));
    }

    private static Patch patch(int rowsInFile, RowSet fileRows) {
        DataFile file = new DataFile(new ObjectId(1, 1), rowsInFile, 1, 0, 0);
        return Patch.update(1, new Values(new FileColumn(file, 0, Bounds.UNKNOWN, List.of()), fileRows, RowSet.all(2)));
    }

    @Test
    void aRowMapHasSourcesInOrderAndNoEmptyOutput() {
        Source first = new Source(1, 2, RowSet.EMPTY);
        Source second = new Source(2, 2, RowSet.EMPTY);
        assertThat(reread(List.of(4), first, second).stretchesInto(0))
                .extracting(RewriteMap.Stretch::source)
                .containsExactly(first, second);

        assertRefused(() -> reread(List.of(4), second, first));
        assertRefused(() -> reread(List.of(4), first, first));
        assertRefused(() -> reread(List.of(0, 4), first, second));
    }

    @Test
    void rowsAreForwardedToLaterFragmentsThatTheMapMade() {
        TableStorage storage = SampleTable.storage();
        ObjectId id = new ObjectId(1, 1);
        storage.write(id, new RewriteMap(List.of(new Source(5, 2, RowSet.EMPTY)), List.of(2)));
        RewriteMap map = storage.rewriteMap(new Rewrite(id, 1, 6));

        assertThatThrownBy(() -> map.stretchesInto(1)).isInstanceOf(CorruptTableException.class);
        assertThatThrownBy(() -> storage.rewriteMap(new Rewrite(id, 1, 5))).isInstanceOf(CorruptTableException.class);
    }

    @Test
    void anIndexIsOfAColumnThatItsFileHas() {
        WrittenFile file = new WrittenFile(
                new DataFile(new ObjectId(1, 1), 2, 1, 0, 0),
                List.of(Bounds.UNKNOWN),
                List.of(new IndexFile(1, IndexType.BLOOM, new ObjectId(1, 2))));

        assertRefused(() -> reread(
                FragmentCodec.INSTANCE, new Fragment(2, List.of(new BirthFile(file, List.of(1))), RowSet.EMPTY, "")));
    }

    @Test
    void aFragmentIdFitsARowAddress() {
        TableStorage storage = SampleTable.storage();
        State state = storage.findRoot(1).orElseThrow().state();
        TreeWriter<Fragment> writer =
                new TreeWriter<>(state.fragments(), state.header().config().fragmentShape(), storage.ids(0, 0));
        writer.set(Fragment.MAX_ID + 1, new Fragment(1, List.of(), RowSet.EMPTY, ""));
        Encoder out = new Encoder();
        state.withTrees(writer.tree(), state.keys()).write(out);

        assertRefused(() -> State.read(new Decoder(out.toByteArray()), storage));
    }

    @Test
    void anEmptyBucketOfKeysReadsBack() {
        assertThat(reread(KeyRecord.CODEC, List.<KeyRecord>of())).isEmpty();
    }

    @Test
    void columnsHaveRealTypesAndTheirOwnNamesAndIds() {
        Column a = new Column(1, Longs.field("a"));
        assertThat(reread(a).columns()).containsExactly(a);

        assertRefused(() -> reread(a, new Column(2, Longs.field("a"))));
        assertRefused(() -> reread(a, new Column(1, Longs.field("b"))));
        assertRefused(() -> reread(new Column(0, Longs.field("a"))));
        assertRefused(() -> reread(new Column(1, Longs.field(null))));
        assertRefused(() -> reread(new Column(1, Field.nullable("a", new ArrowType.Int(24, true)))));
        assertRefused(() ->
                reread(new Column(1, new Field("a", FieldType.nullable(ArrowType.Utf8.INSTANCE), List.of(a.field())))));
    }
}
