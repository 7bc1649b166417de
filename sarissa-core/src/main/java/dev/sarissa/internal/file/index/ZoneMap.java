package dev.sarissa.internal.file.index;

import dev.sarissa.internal.file.Extremes;
import dev.sarissa.internal.filter.ColumnProbe;
import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.object.MetadataStore;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.object.ObjectKind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.arrow.vector.FieldVector;

/** One part of a zone map: the bounds of each zone. */
record ZoneMap(List<Bounds> zones) {
    static ZoneMap load(MetadataStore objects, ObjectId id, int zoneCount) {
        return objects.read(id, ObjectKind.ZONE_MAP, ZoneMap.class, in -> {
            List<Bounds> zones = in.list(() -> Bounds.read(in));
            if (zones.size() != zoneCount) {
                throw new MalformedException("it has %d zones, not %d".formatted(zones.size(), zoneCount));
            }
            return new ZoneMap(zones);
        });
    }

    /** Clears the zones in which no value passes. */
    void retain(ColumnProbe probe, BitSet candidates) {
        for (int zone = candidates.nextSetBit(0); zone >= 0; zone = candidates.nextSetBit(zone + 1)) {
            candidates.set(zone, probe.admits(zones.get(zone)));
        }
    }

    /** Gathers bounds as a file's own are gathered. */
    static final class Builder implements PartBuilder {
        private final List<Bounds> zones = new ArrayList<>();
        private Bounds open = Bounds.NOTHING;

        @Override
        public void add(FieldVector vector, int start, int end) {
            open = open.union(Extremes.of(vector, start, end));
        }

        @Override
        public void endZone(int rows) {
            zones.add(open);
            open = Bounds.NOTHING;
        }

        @Override
        public void writePart(MetadataStore objects, ObjectId id) {
            Encoder out = new Encoder();
            out.list(zones, zone -> zone.write(out));
            objects.put(objects.path(id), ObjectKind.ZONE_MAP, out);
            zones.clear();
        }
    }
}
