package dev.sarissa.internal.interchange;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * All that a Lance manifest says of a version, but for its fragments, which are too many to hold.
 *
 * @param fields depth first
 * @param indexSection where the manifest file lists the indexes, or -1
 * @param blobVersion the version of a second dataset that holds large values, or 0
 * @param branch empty on the main line
 */
record Manifest(
        long version,
        List<LanceField> fields,
        Map<String, String> schemaMetadata,
        Map<String, String> config,
        Map<String, String> tableMetadata,
        Map<Long, Base> bases,
        long readerFlags,
        long maxFragmentId,
        long indexSection,
        long blobVersion,
        String branch,
        String writer) {
    static final int FIELDS = 1;
    static final int FRAGMENTS = 2;
    static final int VERSION = 3;
    static final int SCHEMA_METADATA = 5;
    static final int INDEX_SECTION = 6;
    static final int TIMESTAMP = 7;
    static final int READER_FLAGS = 9;
    static final int WRITER_FLAGS = 10;
    static final int MAX_FRAGMENT_ID = 11;
    static final int WRITER = 13;
    static final int DATA_FORMAT = 15;
    static final int CONFIG = 16;
    static final int BLOB_VERSION = 17;
    static final int BASES = 18;
    static final int TABLE_METADATA = 19;
    static final int BRANCH = 20;

    static final long FLAG_DELETIONS = 1;
    static final long FLAG_STABLE_ROW_IDS = 2;
    static final long FLAG_CONFIG = 8;
    static final long FLAG_BASES = 16;
    static final long FLAG_MIXED_VERSIONS = 256;

    static Manifest read(MessageReader in) {
        List<LanceField> fields = new ArrayList<>();
        Map<String, String> schemaMetadata = new TreeMap<>();
        Map<String, String> config = new TreeMap<>();
        Map<String, String> tableMetadata = new TreeMap<>();
        Map<Long, Base> bases = new TreeMap<>();
        Map<Integer, Long> numbers = new HashMap<>();
        String branch = "";
        String writer = "";
        for (int field = in.next(); field != 0; field = in.next()) {
            switch (field) {
                case FIELDS -> fields.add(LanceField.read(in.message()));
                case SCHEMA_METADATA -> in.addTo(schemaMetadata);
                case CONFIG -> in.addTo(config);
                case TABLE_METADATA -> in.addTo(tableMetadata);
                case BASES -> {
                    Base base = Base.read(in.message());
                    bases.put(base.id(), base);
                }
                case VERSION, READER_FLAGS, MAX_FRAGMENT_ID, INDEX_SECTION, BLOB_VERSION ->
                    numbers.put(field, in.number());
                case BRANCH -> branch = in.text();
                case WRITER -> {
                    MessageReader library = in.message();
                    writer = library.next() == 1 ? library.text() : "";
                }
                default -> {}
            }
        }
        return new Manifest(
                numbers.getOrDefault(VERSION, 0L),
                fields,
                schemaMetadata,
                config,
                tableMetadata,
                bases,
                numbers.getOrDefault(READER_FLAGS, 0L),
                numbers.getOrDefault(MAX_FRAGMENT_ID, -1L),
                numbers.getOrDefault(INDEX_SECTION, -1L),
                numbers.getOrDefault(BLOB_VERSION, 0L),
                branch,
                writer);
    }

    /**
     * A place outside the dataset that holds some of its files.
     *
     * @param isDataset whether the files lie in the subdirectories that a dataset has, or else directly in it
     */
    record Base(long id, String location, boolean isDataset) {
        private static final int ID = 1;
        private static final int IS_DATASET = 3;
        private static final int LOCATION = 4;

        static Base read(MessageReader in) {
            long id = 0;
            String location = "";
            boolean isDataset = false;
            for (int field = in.next(); field != 0; field = in.next()) {
                switch (field) {
                    case ID -> id = in.number();
                    case IS_DATASET -> isDataset = in.number() != 0;
                    case LOCATION -> location = in.text();
                    default -> {}
                }
            }
            return new Base(id, location, isDataset);
        }

        MessageWriter write() {
            return new MessageWriter()
                    .number(ID, id)
                    .number(IS_DATASET, isDataset ? 1 : 0)
                    .text(LOCATION, location);
        }
    }
}
