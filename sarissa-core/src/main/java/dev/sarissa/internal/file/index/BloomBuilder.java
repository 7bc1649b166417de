package dev.sarissa.internal.file.index;

import dev.sarissa.internal.filter.ValueHashes;
import dev.sarissa.internal.metadata.model.IndexFile;
import dev.sarissa.internal.storage.object.MetadataStore;
import dev.sarissa.internal.storage.object.ObjectId;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.FieldVector;

/** Gathers the filters of one part. It holds 3 bytes for each row of the part. */
final class BloomBuilder implements PartBuilder {
    private final List<int[]> filters = new ArrayList<>();

    /** The open zone's values. Its filter is sized once it is closed, which keeps those of small files small. */
    private final long[] hashes = new long[IndexFile.ZONE_ROWS];

    private int hashCount;
    private int blocks;

    @Override
    public void add(FieldVector vector, int start, int end) {
        ValueHashes.forEach(vector, start, end, hash -> hashes[hashCount++] = hash);
    }

    @Override
    public void endZone(int rows) {
        if (filters.isEmpty()) {
            blocks = BloomLayout.blocksFor(rows);
        }
        int[] filter = new int[blocks * BloomLayout.WORDS_PER_BLOCK];
        for (int i = 0; i < hashCount; i++) {
            int start = BloomLayout.block(hashes[i], blocks) * BloomLayout.WORDS_PER_BLOCK;
            for (int word = 0; word < BloomLayout.WORDS_PER_BLOCK; word++) {
                filter[start + word] |= BloomLayout.bit(hashes[i], word);
            }
        }
        filters.add(filter);
        hashCount = 0;
    }

    @Override
    public void writePart(MetadataStore objects, ObjectId id) {
        String path = objects.path(id);
        BloomLayout layout = new BloomLayout(filters.size(), blocks);
        ByteBuffer out = ByteBuffer.allocate(layout.bytes()).order(ByteOrder.LITTLE_ENDIAN);
        for (int block = 0; block < blocks; block++) {
            int start = out.position();
            out.putInt(BloomLayout.MAGIC).putInt(BloomLayout.FORMAT_VERSION);
            for (int[] filter : filters) {
                for (int word = 0; word < BloomLayout.WORDS_PER_BLOCK; word++) {
                    out.putInt(filter[block * BloomLayout.WORDS_PER_BLOCK + word]);
                }
            }
            out.putInt(layout.checksum(path, block, out.array(), start));
        }
        objects.store().put(path, out.array());
        filters.clear();
    }
}
