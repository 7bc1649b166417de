package dev.sarissa.internal.interchange;

import java.util.Map;
import java.util.TreeMap;

/**
 * A field as Lance's manifests and files record it. Nested fields have ids of their own, and name their parent's.
 *
 * @param parentId {@link #NO_PARENT} for a column
 * @param type Lance's name for the type, which {@link LanceTypes} translates
 */
record LanceField(int id, int parentId, String name, String type, boolean nullable, Map<String, String> metadata) {
    static final int NO_PARENT = -1;

    private static final int NAME = 2;
    private static final int ID = 3;
    private static final int PARENT_ID = 4;
    private static final int TYPE = 5;
    private static final int NULLABLE = 6;
    private static final int EXTENSION_NAME = 9;
    private static final int METADATA = 10;

    static LanceField read(MessageReader in) {
        int id = 0;
        int parentId = 0;
        String name = "";
        String type = "";
        boolean nullable = false;
        Map<String, String> metadata = new TreeMap<>();
        for (int field = in.next(); field != 0; field = in.next()) {
            switch (field) {
                case NAME -> name = in.text();
                case ID -> id = (int) in.number();
                case PARENT_ID -> parentId = (int) in.number();
                case TYPE -> type = in.text();
                case NULLABLE -> nullable = in.number() != 0;
                case EXTENSION_NAME -> metadata.put(LanceTypes.EXTENSION_KEY, in.text());
                case METADATA -> in.addTo(metadata);
                default -> {}
            }
        }
        return new LanceField(id, parentId, name, type, nullable, metadata);
    }

    /** The name of its Arrow extension type, or an empty one. */
    String extension() {
        return metadata.getOrDefault(LanceTypes.EXTENSION_KEY, "");
    }

    MessageWriter write() {
        return new MessageWriter()
                .text(NAME, name)
                .number(ID, id)
                .number(PARENT_ID, parentId)
                .text(TYPE, type)
                .number(NULLABLE, nullable ? 1 : 0)
                .map(METADATA, metadata);
    }
}
