package dev.sarissa.internal.interchange;

import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceManifest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The features that a Lance manifest requires of its readers, by the numbers of their bits. */
final class ReaderFlags {
    static final long DELETIONS = 1;
    static final long STABLE_ROW_IDS = 1 << 1;
    static final long CONFIG = 1 << 3;
    static final long BASES = 1 << 4;
    static final long MIXED_VERSIONS = 1 << 8;

    /**
     * What an import handles: deletion files (0), base paths (4), and files of several versions (8). Then what has no
     * bearing on the rows' values: settings and transactions (2, 3, 5), row ids and lineage (1, 11), indexes (7, 9, 10,
     * 13), and the statistics that data files keep for indexes (16).
     */
    private static final Set<Integer> CARRIED = Set.of(0, 1, 2, 3, 4, 5, 7, 8, 9, 10, 11, 13, 16);

    /** Such blobs lie apart from their data files. The flag stays set after the last blob column is dropped. */
    private static final int MANAGED_BLOBS = 14;

    private static final Map<Integer, String> NAMES = Map.of(
            6, "data overlay files", 12, "a fragment tree", MANAGED_BLOBS, "managed blobs", 19, "inline deletions");

    private ReaderFlags() {}

    /** The names of the features that keep some columns of a version from being imported. */
    static List<String> obstacles(LanceManifest manifest, List<FieldTree> columns) {
        boolean hasBlobs = columns.stream().flatMap(FieldTree::all).anyMatch(FieldTree::isBlobV2);
        List<String> features = new ArrayList<>();
        for (int bit = 0; bit < Long.SIZE; bit++) {
            boolean isCarried = CARRIED.contains(bit) || (bit == MANAGED_BLOBS && !hasBlobs);
            if ((manifest.getReaderFlags() >>> bit & 1) != 0 && !isCarried) {
                features.add("%s (flag %s)"
                        .formatted(NAMES.getOrDefault(bit, "an unknown feature"), Long.toUnsignedString(1L << bit)));
            }
        }
        if (manifest.getBlobVersion() != 0) {
            features.add("a second dataset for blobs");
        }
        return features;
    }
}
