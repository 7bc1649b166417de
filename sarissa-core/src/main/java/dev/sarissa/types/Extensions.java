package dev.sarissa.types;

import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Reads the field metadata that marks an extension type. */
public final class Extensions {
    /** The name of Arrow's extension type for UUIDs. */
    public static final String UUID = "arrow.uuid";

    /** The type in which a UUID is stored. */
    public static final ArrowType UUID_STORAGE = new ArrowType.FixedSizeBinary(16);

    private static final String TENSOR = "arrow.fixed_shape_tensor";
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern SHAPE = Pattern.compile("\"shape\":\\[([0-9,]*)]");
    private static final Pattern PERMUTATION = Pattern.compile("\"permutation\":\\[([0-9,]*)]");

    private Extensions() {}

    /** The name of a field's extension type, or null if it has none. */
    public static @Nullable String name(Field field) {
        return field.getMetadata().get(ArrowType.ExtensionType.EXTENSION_METADATA_KEY_NAME);
    }

    /** Whether a field is marked as UUIDs, and has their storage type. */
    public static boolean isUuid(Field field) {
        return UUID.equals(name(field)) && field.getType().equals(UUID_STORAGE);
    }

    /** The bytes of a UUID in its usual spelling, or null for any other text. */
    public static byte @Nullable [] uuidBytes(String text) {
        return UUID_TEXT.matcher(text).matches() ? HexFormat.of().parseHex(text.replace("-", "")) : null;
    }

    /** The metadata of an extension type that has no parameters. */
    public static Map<String, String> metadata(String name) {
        return Map.of(
                ArrowType.ExtensionType.EXTENSION_METADATA_KEY_NAME,
                name,
                ArrowType.ExtensionType.EXTENSION_METADATA_KEY_METADATA,
                "");
    }

    /** Whether the same stored value means different things in two fields, as in tensors of 2 x 3 and of 3 x 2. */
    static boolean clash(Field a, Field b) {
        return name(a) != null && name(b) != null && !meaning(a).equals(meaning(b));
    }

    /** The name with the parameters, less what libraries spell differently. */
    static String meaning(Field field) {
        String parameters = field.getMetadata()
                .getOrDefault(ArrowType.ExtensionType.EXTENSION_METADATA_KEY_METADATA, "")
                .replaceAll("\\s", "");
        if (TENSOR.equals(name(field))) {
            String order = numbers(PERMUTATION, parameters);
            String[] axes = order.split(",", -1);
            boolean plain = order.isEmpty()
                    || IntStream.range(0, axes.length).allMatch(axis -> axes[axis].equals(Integer.toString(axis)));
            return TENSOR + "[" + numbers(SHAPE, parameters) + "]" + (plain ? "" : " permuted [" + order + "]");
        }
        return name(field) + (parameters.isEmpty() || parameters.equals("{}") ? "" : "(" + parameters + ")");
    }

    private static String numbers(Pattern array, String parameters) {
        Matcher found = array.matcher(parameters);
        return found.find() ? found.group(1) : "";
    }
}
