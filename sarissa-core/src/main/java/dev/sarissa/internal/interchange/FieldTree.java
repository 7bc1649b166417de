package dev.sarissa.internal.interchange;

import com.google.protobuf.ByteString;
import dev.sarissa.internal.file.lance.decode.TypeNames;
import dev.sarissa.internal.file.lance.proto.FileProtos.MetadataEntry;
import dev.sarissa.internal.file.lance.proto.FileProtos.SchemaField;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A field as Lance's manifests record it, with the fields that are nested in it. Those have ids of their own.
 *
 * @param parentId {@link #NO_PARENT} for a column
 * @param type Lance's name for the type, which {@link LanceTypes} translates
 */
record FieldTree(
        int id,
        int parentId,
        String name,
        String type,
        boolean nullable,
        Map<String, String> metadata,
        List<FieldTree> children) {
    static final int NO_PARENT = -1;

    private static final int DEPTH_MAX = 64;
    private static final Set<String> TRUTHS = Set.of("true", "1", "on", "yes", "y");

    /**
     * The columns of a schema that lists each field after its parent. A field with no parent would be dropped unseen,
     * and one that shares its id would get another's values, so both are refused.
     */
    static List<FieldTree> columns(List<SchemaField> fields) {
        record Parent(List<FieldTree> children, int depth) {}
        List<FieldTree> columns = new ArrayList<>();
        Map<Integer, Parent> parents = new HashMap<>(Map.of(NO_PARENT, new Parent(columns, 0)));
        for (SchemaField message : fields) {
            FieldTree field = withoutChildren(message);
            Parent parent = parents.get(field.parentId());
            if (parent == null || parents.containsKey(field.id())) {
                throw new MalformedException(
                        "its field '%s' follows no parent, or has the id of another".formatted(field.name()));
            }
            if (parent.depth() > DEPTH_MAX) {
                throw new MalformedException("its fields are nested more than " + DEPTH_MAX + " deep");
            }
            parent.children().add(field);
            parents.put(field.id(), new Parent(field.children(), parent.depth() + 1));
        }
        return columns;
    }

    /** A field that has no id yet. */
    static FieldTree of(
            String name, String type, boolean nullable, Map<String, String> metadata, List<FieldTree> children) {
        return new FieldTree(0, NO_PARENT, name, type, nullable, metadata, children);
    }

    private static FieldTree withoutChildren(SchemaField field) {
        Map<String, String> metadata = new TreeMap<>();
        if (!field.getExtensionName().isEmpty()) {
            metadata.put(LanceTypes.EXTENSION_KEY, field.getExtensionName());
        }
        field.getMetadataList()
                .forEach(entry -> metadata.put(entry.getKey(), entry.getValue().toStringUtf8()));
        return new FieldTree(
                field.getId(),
                field.getParentId(),
                field.getName(),
                field.getLogicalType(),
                field.getNullable(),
                metadata,
                new ArrayList<>());
    }

    /** The field alone, since a manifest lists its children after it. */
    SchemaField toMessage() {
        SchemaField.Builder field = SchemaField.newBuilder();
        new TreeMap<>(metadata)
                .forEach((key, value) -> field.addMetadata(
                        MetadataEntry.newBuilder().setKey(key).setValue(ByteString.copyFromUtf8(value))));
        return field.setName(name)
                .setId(id)
                .setParentId(parentId)
                .setLogicalType(type)
                .setNullable(nullable)
                .build();
    }

    /** The name of its Arrow extension type, or an empty one. */
    String extension() {
        return metadata.getOrDefault(LanceTypes.EXTENSION_KEY, "");
    }

    /** The fields that have a physical column in a file of version 2.x, depth first. Only in 2.0 do parents have one. */
    Stream<FieldTree> stored(int minorVersion) {
        if (isOneColumn()) {
            return Stream.of(this);
        }
        Stream<FieldTree> beneath = children.stream().flatMap(child -> child.stored(minorVersion));
        return minorVersion == 0 ? Stream.concat(Stream.of(this), beneath) : beneath;
    }

    /** Whether Lance can read the files of either field as the other. */
    boolean hasLayoutOf(FieldTree other) {
        return all().map(FieldTree::layout)
                .toList()
                .equals(other.all().map(FieldTree::layout).toList());
    }

    /** The instants in a file are the same in any time zone. */
    private List<Object> layout() {
        String inUtc = LanceTypes.ZONE_OFFSET.matcher(type).replaceAll("UTC");
        return List.of(inUtc, children.size(), isBlobV2(), isPacked(), isMarked(LanceTypes.BLOB_KEY));
    }

    /** This field and all beneath it, depth first. */
    Stream<FieldTree> all() {
        return Stream.concat(Stream.of(this), children.stream().flatMap(FieldTree::all));
    }

    /**
     * Whether this is a blob of the kind that may lie in sidecar files. A manifest calls it an extension type, and a
     * data file a packed struct that is marked as a blob.
     */
    boolean isBlobV2() {
        return isStruct() && (extension().equals(LanceTypes.BLOB_V2_EXTENSION) || isMarked(LanceTypes.BLOB_KEY));
    }

    boolean isPacked() {
        return isStruct() && !isBlobV2() && LanceTypes.PACKED_KEYS.stream().anyMatch(this::isMarked);
    }

    /** Whether a data file keeps the field in one physical column, with all that is nested in it. */
    boolean isOneColumn() {
        return children.isEmpty() || isBlobV2() || isPacked();
    }

    boolean isMarked(String key) {
        return TRUTHS.contains(metadata.getOrDefault(key, "").toLowerCase(Locale.ROOT));
    }

    boolean isStruct() {
        return type.equals(TypeNames.STRUCT);
    }
}
