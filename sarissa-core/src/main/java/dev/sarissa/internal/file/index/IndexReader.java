package dev.sarissa.internal.file.index;

import static java.util.Objects.requireNonNull;

import dev.sarissa.IndexType;
import dev.sarissa.internal.filter.ColumnProbe;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.IndexFile;
import dev.sarissa.internal.storage.object.MetadataStore;
import java.util.BitSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Asks the indexes of data files which rows may pass a probe. It is for one thread, and holds at most one part. */
public final class IndexReader {
    private final MetadataStore objects;
    private @Nullable BloomFilters lastBloom;
    private boolean fetched;

    public IndexReader(MetadataStore objects) {
        this.objects = objects;
    }

    /** Whether a file has an index, of one of these types, that can answer a probe. */
    public static boolean serves(FileColumn column, Set<IndexType> types, ColumnProbe probe) {
        return zoneMap(column, types) != null || bloom(column, types, probe) != null;
    }

    private static @Nullable IndexFile zoneMap(FileColumn column, Set<IndexType> types) {
        return types.contains(IndexType.ZONE_MAP) ? column.index(IndexType.ZONE_MAP) : null;
    }

    private static @Nullable IndexFile bloom(FileColumn column, Set<IndexType> types, ColumnProbe probe) {
        return types.contains(IndexType.BLOOM) && probe.hashes() != null ? column.index(IndexType.BLOOM) : null;
    }

    /** Whether it has needed something that was not in the cache. */
    public boolean hasFetched() {
        return fetched;
    }

    /** Those of some rows of a file that may pass. It reads only the parts that have some of the rows. */
    public RoaringBitmap narrow(FileColumn column, Set<IndexType> types, ColumnProbe probe, RoaringBitmap fileRows) {
        RoaringBitmap admitted = new RoaringBitmap();
        long row = fileRows.nextValue(0);
        while (row >= 0 && row < column.file().rows()) {
            int part = (int) (row / IndexFile.PART_ROWS);
            long first = (long) part * IndexFile.PART_ROWS;
            BitSet zones = new BitSet();
            while (row >= 0 && row < first + IndexFile.PART_ROWS) {
                int zone = (int) (row - first) / IndexFile.ZONE_ROWS;
                zones.set(zone);
                row = fileRows.nextValue((int) (first + (zone + 1L) * IndexFile.ZONE_ROWS));
            }
            Indexes.explained(() -> retain(column, types, probe, part, zones));
            zones.stream()
                    .mapToLong(zone -> first + (long) zone * IndexFile.ZONE_ROWS)
                    .forEach(start -> admitted.add(start, start + IndexFile.ZONE_ROWS));
        }
        return RoaringBitmap.and(admitted, fileRows);
    }

    private void retain(FileColumn column, Set<IndexType> types, ColumnProbe probe, int part, BitSet zones) {
        int rows = column.file().rows();
        IndexFile zoneMap = zoneMap(column, types);
        if (zoneMap != null) {
            fetched |= !objects.isCached(zoneMap.partId(part));
            ZoneMap.load(objects, zoneMap.partId(part), IndexFile.zones(rows, part))
                    .retain(probe, zones);
        }
        IndexFile bloom = bloom(column, types, probe);
        if (bloom != null && !zones.isEmpty()) {
            if (lastBloom == null || !lastBloom.id().equals(bloom.partId(part))) {
                lastBloom = new BloomFilters(objects, bloom.partId(part), BloomLayout.of(rows, part));
            }
            lastBloom.retain(requireNonNull(probe.hashes()), zones);
            fetched |= lastBloom.hasFetched();
        }
    }
}
