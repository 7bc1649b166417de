package dev.sarissa.types;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The types in which a table keeps what it is given. Dictionaries, views and run-end arrays become their plain values.
 * An extension type becomes its storage type, with the field metadata by which every Arrow library restores it.
 */
public final class PlainTypes {
    /** For batches and schemas that come with no dictionaries. */
    public static final DictionaryProvider NO_DICTIONARIES = new DictionaryProvider.MapDictionaryProvider();

    /** Well above what a column may have. It also ends the walk of a dictionary that contains itself. */
    private static final int DEPTH_MAX = 128;

    private final String column;
    private final @Nullable DictionaryProvider dictionaries;

    private PlainTypes(String column, @Nullable DictionaryProvider dictionaries) {
        this.column = column;
        this.dictionaries = dictionaries;
    }

    /** The same as {@link #of(Field, DictionaryProvider)}, for each column. */
    public static Schema of(Schema schema, DictionaryProvider dictionaries) {
        return new Schema(
                schema.getFields().stream()
                        .map(field -> of(field, dictionaries))
                        .toList(),
                schema.getCustomMetadata());
    }

    /**
     * The plain type of a field. In memory, Arrow's Java library gives a dictionary's field the type of its indices, so
     * such a field is refused unless its dictionary is among those given.
     */
    public static Field of(Field field, DictionaryProvider dictionaries) {
        return new PlainTypes(field.getName(), dictionaries).plain(field, 0);
    }

    /** The plain type of a field that comes with no dictionaries. */
    public static Field of(Field field) {
        return of(field, NO_DICTIONARIES);
    }

    /** The plain type of a field of a serialized schema, where a dictionary always has the type of its values. */
    public static Field ofSerialized(Field field) {
        return new PlainTypes(field.getName(), null).plain(field, 0);
    }

    /**
     * Arrow parses a field into an extension type if the JVM has registered the one that its metadata names. This undoes
     * that alone, so a stored schema means the same in every process.
     */
    static Schema withoutExtensions(Schema schema) {
        return new Schema(withoutExtensions(schema.getFields()), schema.getCustomMetadata());
    }

    private static List<Field> withoutExtensions(List<Field> fields) {
        return fields.stream()
                .map(field -> new Field(
                        field.getName(),
                        new FieldType(
                                field.isNullable(), storageType(field), field.getDictionary(), field.getMetadata()),
                        withoutExtensions(field.getChildren())))
                .toList();
    }

    private static ArrowType storageType(Field field) {
        return field.getType() instanceof ArrowType.ExtensionType extension ? extension.storageType() : field.getType();
    }

    private Field plain(Field field, int depth) {
        if (depth > DEPTH_MAX) {
            throw ColumnTypes.tooDeep(column);
        }
        ArrowType type = storageType(field);
        if (dictionaries != null && Layouts.isIndices(field)) {
            return holding(field, plain(dictionaryField(field, dictionaries), depth + 1));
        }
        List<Field> children = field.getChildren().stream()
                .map(child -> plain(child, depth + 1))
                .toList();
        if (type instanceof ArrowType.RunEndEncoded && children.size() == 2) {
            return holding(field, children.get(1));
        }
        return new Field(
                field.getName(),
                new FieldType(field.isNullable(), withoutView(type), null, field.getMetadata()),
                children);
    }

    private Field dictionaryField(Field indices, DictionaryProvider provider) {
        Dictionary dictionary = provider.lookup(indices.getDictionary().getId());
        if (dictionary == null) {
            throw Layouts.noDictionary(column);
        }
        return dictionary.getVector().getField();
    }

    private static Field holding(Field encoded, Field values) {
        Map<String, String> metadata = new HashMap<>(values.getMetadata());
        metadata.putAll(encoded.getMetadata());
        return new Field(
                encoded.getName(),
                new FieldType(encoded.isNullable(), values.getType(), null, metadata),
                values.getChildren());
    }

    private static ArrowType withoutView(ArrowType type) {
        return switch (type.getTypeID()) {
            case Utf8View -> ArrowType.Utf8.INSTANCE;
            case BinaryView -> ArrowType.Binary.INSTANCE;
            case ListView -> ArrowType.List.INSTANCE;
            case LargeListView -> ArrowType.LargeList.INSTANCE;
            default -> type;
        };
    }
}
