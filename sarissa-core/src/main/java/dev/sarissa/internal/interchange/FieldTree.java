package dev.sarissa.internal.interchange;

import dev.sarissa.internal.storage.object.MalformedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A Lance field with the fields that are nested in it. */
record FieldTree(LanceField field, List<FieldTree> children) {
    private static final int DEPTH_MAX = 64;
    private static final Set<String> TRUTHS = Set.of("true", "1", "on", "yes", "y");

    /**
     * The columns of a schema that lists each field after its parent. A field with no parent would be dropped unseen,
     * and one that shares its id would get another's values, so both are refused.
     */
    static List<FieldTree> columns(List<LanceField> fields) {
        record Parent(List<FieldTree> children, int depth) {}
        List<FieldTree> columns = new ArrayList<>();
        Map<Integer, Parent> parents = new HashMap<>(Map.of(LanceField.NO_PARENT, new Parent(columns, 0)));
        for (LanceField field : fields) {
            Parent parent = parents.get(field.parentId());
            if (parent == null || parents.containsKey(field.id())) {
                throw new MalformedException(
                        "its field '%s' follows no parent, or has the id of another".formatted(field.name()));
            }
            if (parent.depth() > DEPTH_MAX) {
                throw new MalformedException("its fields are nested more than " + DEPTH_MAX + " deep");
            }
            FieldTree tree = new FieldTree(field, new ArrayList<>());
            parent.children().add(tree);
            parents.put(field.id(), new Parent(tree.children(), parent.depth() + 1));
        }
        return columns;
    }

    /** A field that has no id yet. */
    static FieldTree of(
            String name, String type, boolean nullable, Map<String, String> metadata, List<FieldTree> children) {
        return new FieldTree(new LanceField(0, LanceField.NO_PARENT, name, type, nullable, metadata), children);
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
        String type = LanceTypes.ZONE_OFFSET.matcher(field.type()).replaceAll("UTC");
        return List.of(type, children.size(), isBlobV2(), isPacked(), isMarked(LanceTypes.BLOB_KEY));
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
        return isStruct() && (field.extension().equals(LanceTypes.BLOB_V2_EXTENSION) || isMarked(LanceTypes.BLOB_KEY));
    }

    boolean isPacked() {
        return isStruct() && !isBlobV2() && LanceTypes.PACKED_KEYS.stream().anyMatch(this::isMarked);
    }

    /** Whether a data file keeps the field in one physical column, with all that is nested in it. */
    boolean isOneColumn() {
        return children.isEmpty() || isBlobV2() || isPacked();
    }

    boolean isMarked(String key) {
        return TRUTHS.contains(field.metadata().getOrDefault(key, "").toLowerCase(Locale.ROOT));
    }

    boolean isStruct() {
        return field.type().equals(LanceTypes.STRUCT);
    }
}
