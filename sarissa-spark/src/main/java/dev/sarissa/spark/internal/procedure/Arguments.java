package dev.sarissa.spark.internal.procedure;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Table;
import dev.sarissa.spark.internal.session.Options;
import dev.sarissa.spark.internal.table.Warehouse;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.unsafe.types.UTF8String;
import scala.jdk.javaapi.CollectionConverters;

/** The arguments of one call, by name. An optional one that was left out is null. */
record Arguments(Warehouse warehouse, List<ProcedureParameter> parameters, InternalRow values) {

    private <T> Optional<T> find(String name, Class<T> type) {
        int ordinal = parameters.stream().map(ProcedureParameter::name).toList().indexOf(name);
        return values.isNullAt(ordinal)
                ? Optional.empty()
                : Optional.of(
                        type.cast(values.get(ordinal, parameters.get(ordinal).dataType())));
    }

    private static InvalidInputException missing(String name) {
        return new InvalidInputException("The argument '%s' cannot be NULL.".formatted(name));
    }

    boolean has(String name) {
        return find(name, Object.class).isPresent();
    }

    Optional<String> optionalText(String name) {
        return find(name, UTF8String.class).map(UTF8String::toString);
    }

    String text(String name) {
        return optionalText(name).orElseThrow(() -> missing(name));
    }

    Optional<Long> optionalNumber(String name) {
        return find(name, Number.class).map(Number::longValue);
    }

    long number(String name) {
        return optionalNumber(name).orElseThrow(() -> missing(name));
    }

    long number(String name, long otherwise) {
        return optionalNumber(name).orElse(otherwise);
    }

    int count(String name, int otherwise) {
        return new Options(optionalNumber(name)
                        .map(value -> Map.of(name, value.toString()))
                        .orElse(Map.of()))
                .count(name, otherwise);
    }

    Optional<Double> share(String name) {
        return find(name, Double.class);
    }

    boolean flag(String name) {
        return find(name, Boolean.class).orElseThrow(() -> missing(name));
    }

    List<String> texts(String name) {
        return find(name, ArrayData.class).stream()
                .flatMap(items -> IntStream.range(0, items.numElements()).mapToObj(i -> {
                    if (items.isNullAt(i)) {
                        throw missing(name + "[" + i + "]");
                    }
                    return items.getUTF8String(i).toString();
                }))
                .toList();
    }

    <T> T choice(String name, Map<String, T> choices) {
        T chosen = choices.get(text(name).toLowerCase(Locale.ROOT));
        if (chosen == null) {
            throw new InvalidInputException("'%s' must be one of %s, but is '%s'."
                    .formatted(name, new TreeSet<>(choices.keySet()), text(name)));
        }
        return chosen;
    }

    /** The argument {@code table}: a location, or a name in this catalog, with or without the catalog's own. */
    List<String> tableName() {
        String text = text("table");
        if (Warehouse.isLocation(text)) {
            return List.of(text);
        }
        List<String> names = CollectionConverters.asJava(UnresolvedAttribute.parseAttributeName(text));
        return names.size() > 1 && names.get(0).equalsIgnoreCase(warehouse.catalog())
                ? names.subList(1, names.size())
                : names;
    }

    Table table() {
        return warehouse.open(tableName());
    }
}
