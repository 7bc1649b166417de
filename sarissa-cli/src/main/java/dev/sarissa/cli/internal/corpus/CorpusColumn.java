package dev.sarissa.cli.internal.corpus;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** The columns of a {@link Corpus}: three that rows are born with, and ten that are computed from those. */
public enum CorpusColumn {
    /** The row's number. */
    ID,
    /** Real text of 200 to 4,000 characters. */
    TEXT,
    /** Bytes that do not compress, as a JPEG's do not: 6 KB or more, with a long tail up to 5 MB. Some are null. */
    IMAGE,
    /** A list of 50 to 1,000 token ids. */
    TOKENS,
    /** A vector of 768 floats. */
    EMBEDDING,
    /** A list of 2 to 40 vectors of 128 floats. */
    MULTIVECTOR,
    /** A multivector as a list of lists of floats, which Lance 7 cannot read. Null where the image is. */
    PATCHES,
    /** A struct of a string, an integer and a list of strings. Some lists are empty, and some structs null. */
    META,
    /** At most 1 KiB of the image. */
    THUMBNAIL,
    /** The start of the text. */
    TITLE,
    /** The number of words. */
    WORDS,
    /** The share of letters in the text. */
    SCORE,
    /** Whether the row is among the tenth that is kept for testing. */
    HELD_OUT;

    /** The columns that have no input. */
    public static final List<CorpusColumn> SOURCES =
            Arrays.stream(values()).filter(column -> column.input().isEmpty()).toList();

    /** The columns that have one. */
    public static final List<CorpusColumn> COMPUTED =
            Arrays.stream(values()).filter(column -> column.input().isPresent()).toList();

    static final int EMBEDDING_FLOATS = 768;
    static final int MULTIVECTOR_FLOATS = 128;

    public static CorpusColumn named(String columnName) {
        return valueOf(columnName.toUpperCase(Locale.ROOT));
    }

    public static Schema schema(List<CorpusColumn> columns) {
        return new Schema(columns.stream().map(CorpusColumn::field).toList());
    }

    public String columnName() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The column that this one is computed from. */
    public Optional<CorpusColumn> input() {
        return switch (this) {
            case ID, TEXT, IMAGE -> Optional.empty();
            case TOKENS, EMBEDDING, MULTIVECTOR, META, TITLE, WORDS, SCORE -> Optional.of(TEXT);
            case PATCHES, THUMBNAIL -> Optional.of(IMAGE);
            case HELD_OUT -> Optional.of(ID);
        };
    }

    public Field field() {
        String name = columnName();
        ArrowType int32 = new ArrowType.Int(32, true);
        ArrowType list = ArrowType.List.INSTANCE;
        ArrowType text = ArrowType.Utf8.INSTANCE;
        Field floats = field("item", new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE));
        return switch (this) {
            case ID, WORDS -> field(name, new ArrowType.Int(64, true));
            case TEXT, TITLE -> field(name, text);
            case IMAGE, THUMBNAIL -> field(name, ArrowType.Binary.INSTANCE);
            case TOKENS -> field(name, list, field("item", int32));
            case EMBEDDING -> field(name, new ArrowType.FixedSizeList(EMBEDDING_FLOATS), floats);
            case MULTIVECTOR ->
                field(name, list, field("item", new ArrowType.FixedSizeList(MULTIVECTOR_FLOATS), floats));
            case PATCHES -> field(name, list, field("item", list, floats));
            case META ->
                field(
                        name,
                        ArrowType.Struct.INSTANCE,
                        field("url", text),
                        field("chars", int32),
                        field("keywords", list, field("item", text)));
            case SCORE -> field(name, new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE));
            case HELD_OUT -> field(name, ArrowType.Bool.INSTANCE);
        };
    }

    private static Field field(String name, ArrowType type, Field... children) {
        return new Field(name, FieldType.nullable(type), List.of(children));
    }
}
