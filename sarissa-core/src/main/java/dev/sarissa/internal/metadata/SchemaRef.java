package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MetadataStore;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.object.ObjectKind;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A schema as a root holds it: inline while it is small, and otherwise in an object that commits leave alone. */
public final class SchemaRef {
    private static final int INLINE_BYTES_MAX = 4096;

    private final ObjectId id;
    private final byte @Nullable [] inline;

    private SchemaRef(ObjectId id, byte @Nullable [] inline) {
        this.id = id;
        this.inline = inline;
    }

    public static SchemaRef store(TableSchema schema, ObjectId id, MetadataStore objects) {
        Encoder payload = schema.write(new Encoder());
        if (payload.length() <= INLINE_BYTES_MAX) {
            return new SchemaRef(id, payload.toByteArray());
        }
        objects.write(id, ObjectKind.SCHEMA, payload, schema);
        return new SchemaRef(id, null);
    }

    static SchemaRef read(Decoder in) {
        return new SchemaRef(in.id(), in.optional(in::bytes));
    }

    void write(Encoder out) {
        out.id(id).optional(inline, out::bytes);
    }

    public TableSchema load(MetadataStore objects) {
        return inline == null
                ? objects.read(id, ObjectKind.SCHEMA, TableSchema.class, StoredSchema::readTable)
                : objects.parseInline(id, inline, TableSchema.class, StoredSchema::readTable);
    }

    public ObjectId id() {
        return id;
    }

    /** The object that holds the schema, unless it is inline. */
    public Optional<ObjectId> object() {
        return inline == null ? Optional.of(id) : Optional.empty();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SchemaRef that && id.equals(that.id);
    }

    @Override
    public int hashCode() {
        return id.hashCode();
    }
}
