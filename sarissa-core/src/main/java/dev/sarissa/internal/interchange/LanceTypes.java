package dev.sarissa.internal.interchange;

import dev.sarissa.internal.file.lance.decode.TypeNames;
import dev.sarissa.types.Extensions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Translates between a table's fields and those of a Lance dataset. */
final class LanceTypes {
    static final String EXTENSION_KEY = "ARROW:extension:name";
    static final List<String> EXTENSION_KEYS = List.of(EXTENSION_KEY, "ARROW:extension:metadata");
    static final String BLOB_V2_EXTENSION = "lance.blob.v2";
    static final String BLOB_KEY = "lance-encoding:blob";
    static final List<String> PACKED_KEYS = List.of("lance-encoding:packed", "packed");

    /** The type whose values are JSONB in a file, and text to whoever reads them. */
    static final String JSON = TypeNames.JSON;

    static final String JSON_TEXT_EXTENSION = "arrow.json";
    static final String JSONB_EXTENSION = "lance.json";
    static final Map<String, String> JSONB_METADATA = Extensions.metadata(JSONB_EXTENSION);

    /** A time zone such as +05:30, within the name of a type. */
    static final Pattern ZONE_OFFSET = Pattern.compile("[+-]\\d\\d:\\d\\d");

    private static final String ENCODING_PREFIX = "lance-encoding:";

    private LanceTypes() {}

    /**
     * A field as a table has it, or nothing if a table has no such type. A dictionary becomes its values, a blob its
     * bytes, and JSON its text. Metadata that chooses an encoding is dropped, as a table's own files do not obey it.
     */
    static Optional<Field> toArrow(FieldTree field) {
        Map<String, String> metadata = new TreeMap<>(field.metadata());
        metadata.keySet().removeIf(key -> key.startsWith(ENCODING_PREFIX));
        if (field.isBlobV2()) {
            metadata.keySet().removeAll(EXTENSION_KEYS);
            FieldType bytes = new FieldType(field.nullable(), ArrowType.LargeBinary.INSTANCE, null, metadata);
            return Optional.of(new Field(field.name(), bytes, List.of()));
        } else if (field.isPacked()) {
            metadata.keySet().removeAll(PACKED_KEYS);
        } else if (field.type().equals(JSON)) {
            metadata.putAll(Extensions.metadata(JSON_TEXT_EXTENSION));
        }
        List<Field> children = field.children().stream()
                .flatMap(child -> toArrow(child).stream())
                .toList();
        if (children.size() < field.children().size()) {
            return Optional.empty();
        }
        return TypeNames.parse(field.type(), children)
                .map(shape -> new Field(
                        field.name(),
                        new FieldType(field.nullable(), shape.getType(), null, metadata),
                        shape.getChildren()));
    }

    /** Lance's name for a type that a data file holds. */
    static String name(ArrowType type, List<FieldTree> children) {
        if (type instanceof ArrowType.FixedSizeList list) {
            FieldTree item = children.get(0);
            boolean isBfloat16 =
                    item.extension().equals(TypeNames.BFLOAT16) && item.type().equals("fixed_size_binary:2");
            return "fixed_size_list:" + (isBfloat16 ? TypeNames.BFLOAT16 : item.type()) + ":" + list.getListSize();
        }
        String name = TypeNames.name(type);
        boolean ofStructs = name.endsWith("list") && children.get(0).isStruct();
        return ofStructs ? name + ".struct" : name;
    }
}
