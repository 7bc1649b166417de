package dev.sarissa.server.internal.service;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.InvalidInputException;
import dev.sarissa.types.NearNames;
import dev.sarissa.types.SchemaMessage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;

/** The fields of a request. A null field is an absent one. */
public record Request(ObjectNode fields) {
    public static Request parse(byte[] body) {
        return new Request(Json.parse(body));
    }

    /** The request that names a table, and nothing else. */
    public static Request forTable(String name) {
        return new Request(Json.object().put("table", name));
    }

    /** Refuses any other field, since one that is misspelt and ignored could widen a delete. A table's id goes with its name. */
    Request allow(List<String> shared, String... own) {
        List<String> known = Stream.concat(shared.stream(), Arrays.stream(own))
                .flatMap(name -> name.equals("table") ? Stream.of(name, "table_id") : Stream.of(name))
                .toList();
        fields.properties().forEach(field -> {
            if (!known.contains(field.getKey()) && !field.getValue().isNull()) {
                throw new InvalidInputException("The request has an unknown field '%s'. This call takes %s.%s"
                        .formatted(field.getKey(), known, NearNames.suggest(field.getKey(), known)));
            }
        });
        return this;
    }

    Request allow(String... names) {
        return allow(List.of(), names);
    }

    /** Refuses a request that has more than one of these fields. */
    void atMostOne(String... names) {
        List<String> given = Arrays.stream(names).filter(this::has).toList();
        if (given.size() > 1) {
            throw new InvalidInputException("Give only one of %s.".formatted(String.join(" and ", given)));
        }
    }

    /** The table that it names, for the log. It is empty if there is none. */
    public String table() {
        return Objects.toString(fields.path("table").textValue(), "");
    }

    ObjectNode copy() {
        return fields.deepCopy();
    }

    boolean has(String name) {
        return fields.hasNonNull(name);
    }

    String text(String name) {
        return optionalText(name).orElseThrow(() -> missing(name));
    }

    Optional<String> optionalText(String name) {
        return field(name, "a string", JsonNode::isTextual).map(JsonNode::textValue);
    }

    Optional<Long> number(String name) {
        return field(name, "a whole number", Request::isLong).map(JsonNode::longValue);
    }

    long number(String name, long otherwise) {
        return number(name).orElse(otherwise);
    }

    long requiredNumber(String name) {
        return number(name).orElseThrow(() -> missing(name));
    }

    /** A constant, by its name in lower case. */
    <E extends Enum<E>> Optional<E> choice(String name, Class<E> type) {
        return choice(
                name, List.of(type.getEnumConstants()), value -> value.name().toLowerCase(Locale.ROOT));
    }

    <E> Optional<E> choice(String name, List<E> values, Function<E, String> spelling) {
        List<String> words = values.stream().map(spelling).toList();
        return optionalText(name).map(word -> {
            if (!words.contains(word)) {
                int last = words.size() - 1;
                throw new InvalidInputException("%s must be %s or %s, but is '%s'."
                        .formatted(name, String.join(", ", words.subList(0, last)), words.get(last), word));
            }
            return values.get(words.indexOf(word));
        });
    }

    Optional<Long> positive(String name) {
        return field(name, "a whole number above 0", node -> isLong(node) && node.longValue() > 0)
                .map(JsonNode::longValue);
    }

    boolean flag(String name) {
        return field(name, "true or false", JsonNode::isBoolean)
                .map(JsonNode::booleanValue)
                .orElse(false);
    }

    /** An absent list is empty. */
    List<String> texts(String name) {
        return list(name, "a list of strings", JsonNode::isTextual, JsonNode::textValue);
    }

    /** An absent object is empty. */
    Map<String, String> textsByName(String name) {
        Map<String, String> texts = new LinkedHashMap<>();
        field(
                        name,
                        "an object of strings",
                        node -> node.isObject() && node.valueStream().allMatch(JsonNode::isTextual))
                .ifPresent(object -> object.forEachEntry((key, value) -> texts.put(key, value.textValue())));
        return texts;
    }

    Optional<Double> fraction(String name) {
        return field(name, "a number", JsonNode::isNumber).map(JsonNode::doubleValue);
    }

    long[] numbers(String name) {
        return list(name, "a list of 64-bit whole numbers", Request::isLong, JsonNode::longValue).stream()
                .mapToLong(Long::longValue)
                .toArray();
    }

    /** A schema that is sent as an IPC message in Base64. */
    Schema schema(String name) {
        String text = text(name);
        try {
            return SchemaMessage.parse(Base64.getDecoder().decode(text));
        } catch (IllegalArgumentException | InvalidInputException e) {
            throw new InvalidInputException(
                    "The field '%s' must be an Arrow IPC schema message in Base64.".formatted(name), e);
        }
    }

    private <T> List<T> list(String name, String kind, Predicate<JsonNode> fits, Function<JsonNode, T> value) {
        List<T> items = new ArrayList<>();
        field(name, kind, node -> node.isArray() && node.valueStream().allMatch(fits))
                .ifPresent(array -> array.forEach(item -> items.add(value.apply(item))));
        return items;
    }

    private Optional<JsonNode> field(String name, String kind, Predicate<JsonNode> fits) {
        if (!has(name)) {
            return Optional.empty();
        }
        if (!fits.test(fields.get(name))) {
            throw new InvalidInputException("The field '%s' must be %s.".formatted(name, kind));
        }
        return Optional.of(fields.get(name));
    }

    private static boolean isLong(JsonNode node) {
        return node.isIntegralNumber() && node.canConvertToLong();
    }

    static InvalidInputException missing(String name) {
        return new InvalidInputException("The request lacks the field '%s'.".formatted(name));
    }
}
