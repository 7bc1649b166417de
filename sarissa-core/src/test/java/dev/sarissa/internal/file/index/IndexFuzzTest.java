package dev.sarissa.internal.file.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.CorruptTableException;
import dev.sarissa.IndexType;
import dev.sarissa.fuzz.Fuzz;
import dev.sarissa.fuzz.Mutator;
import dev.sarissa.fuzz.SampleTable;
import dev.sarissa.fuzz.SampleTable.Stored;
import dev.sarissa.internal.filter.ColumnProbe;
import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.IndexFile;
import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.internal.storage.object.MetadataStore;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.object.ObjectKind;
import dev.sarissa.internal.storage.object.RawPayloads;
import dev.sarissa.testing.Longs;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class IndexFuzzTest {
    private static final int ROWS = 3 * IndexFile.ZONE_ROWS + 5;
    private static final List<String> PREDICATES = List.of("x = 5000", "x IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 12290)");

    private final MetadataStore objects = SampleTable.storage().objects();

    @Test
    void zoneMaps() {
        FileColumn column = indexed(IndexType.ZONE_MAP);
        String path = objects.path(column.indexes().get(0).id());
        Stored sound = new Stored(
                path,
                ObjectKind.ZONE_MAP,
                objects.find(path, ObjectKind.ZONE_MAP, RawPayloads::read).orElseThrow());
        Fuzz.run(2000, mutator -> check(mutator, column, sound.edited(mutator).sealed()));
    }

    @Test
    void bloomFilters() {
        FileColumn column = indexed(IndexType.BLOOM);
        String path = objects.path(column.indexes().get(0).id());
        byte[] sound = objects.store().read(path).orElseThrow();
        BloomLayout layout = BloomLayout.of(ROWS, 0);
        Fuzz.run(300, mutator -> {
            int stripe = mutator.random().nextInt(layout.blocks()) * layout.stripeBytes();
            byte[] edited = mutator.oneIn(2) ? mutator.edit(sound) : mutator.overwrite(sound, stripe, stripe + 16);
            for (int block = 0; block < edited.length / layout.stripeBytes(); block++) {
                int start = block * layout.stripeBytes();
                ByteBuffer.wrap(edited)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putInt(
                                start + layout.stripeBytes() - Integer.BYTES,
                                layout.checksum(path, block, edited, start));
            }
            check(mutator, column, edited);
        });
    }

    /** An index that parses may say anything of a zone, but gives whole zones of the file. */
    private void check(Mutator mutator, FileColumn column, byte[] stored) throws Exception {
        String path = objects.path(column.indexes().get(0).id());
        objects.store().put(path, stored);
        Filter filter = Filter.parse(mutator.pick(PREDICATES), List.of(new Column(1, Longs.field("x"))));
        RoaringBitmap all = RoaringBitmap.bitmapOfRange(0, ROWS);
        try {
            RoaringBitmap rows = Fuzz.parse(
                    stored.length,
                    () -> new IndexReader(objects)
                            .narrow(column, Set.of(IndexType.values()), (ColumnProbe) filter.pruningRule(), all));
            assertThat(all.contains(rows)).isTrue();
            assertThat(rows.getCardinality() % IndexFile.ZONE_ROWS).isIn(0, ROWS % IndexFile.ZONE_ROWS);
        } catch (CorruptTableException e) {
            assertThat(e).hasMessageContaining(path);
            throw e;
        }
    }

    private FileColumn indexed(IndexType type) {
        DataFile file = new DataFile(new ObjectId(1, 16), ROWS, 1, 0, 0);
        FileColumn column = new FileColumn(file, 0, Bounds.UNKNOWN, List.of());
        try (BufferAllocator allocator = new RootAllocator();
                VectorSchemaRoot batch = Longs.batch(allocator, ROWS, row -> (long) row, "x")) {
            return column.withIndex(type, Indexes.build(objects, column, type, 0, each -> each.accept(batch)));
        }
    }
}
