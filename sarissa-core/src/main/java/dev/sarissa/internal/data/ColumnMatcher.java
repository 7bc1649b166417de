package dev.sarissa.internal.data;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.model.NearNames;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Matches the columns of incoming batches to target fields by name, and refuses what does not fit. */
public final class ColumnMatcher {
    private static final int NAMES_SHOWN_MAX = 12;

    private final List<Field> incoming;
    private final List<Integer> present = new ArrayList<>();
    private final List<Integer> sources = new ArrayList<>();
    private final Schema arranged;

    private ColumnMatcher(Schema schema, List<Field> target, Predicate<Field> mayBeAbsent) {
        incoming = schema.getFields();
        Map<String, Integer> positions = positions(incoming, target);
        for (int i = 0; i < target.size(); i++) {
            Field wanted = target.get(i);
            Integer source = positions.get(wanted.getName());
            if (source != null) {
                checkType(incoming.get(source), wanted);
                present.add(i);
                sources.add(source);
            } else if (!mayBeAbsent.test(wanted)) {
                throw new InvalidInputException("The data lacks column '%s' (%s%s). Add it."
                        .formatted(
                                wanted.getName(),
                                ColumnTypes.describe(wanted),
                                wanted.isNullable() ? "" : " NOT NULL"));
            }
        }
        arranged = new Schema(present.stream().map(target::get).toList());
    }

    /** A matcher for data that must have every target column. */
    public static ColumnMatcher all(Schema incoming, List<Field> target) {
        return new ColumnMatcher(incoming, target, field -> false);
    }

    /** A matcher for data that may leave out nullable target columns. */
    public static ColumnMatcher subset(Schema incoming, List<Field> target) {
        return new ColumnMatcher(incoming, target, Field::isNullable);
    }

    /** The indexes of the target fields that the data has, ascending. */
    public List<Integer> present() {
        return Collections.unmodifiableList(present);
    }

    /**
     * The batch's own vectors in target order. The view owns nothing, so closing it does nothing.
     *
     * @throws InvalidInputException if the batch departs from the incoming schema, or has a null where the target
     *     allows none
     */
    public VectorSchemaRoot arrange(VectorSchemaRoot batch) {
        checkSameColumns(batch);
        int rows = batch.getRowCount();
        List<FieldVector> vectors = new ArrayList<>(sources.size());
        for (int i = 0; i < sources.size(); i++) {
            Field wanted = arranged.getFields().get(i);
            FieldVector vector = batch.getVector(sources.get(i));
            checkType(vector.getField(), wanted);
            if (vector.getValueCount() != rows) {
                throw new InvalidInputException(
                        "Column '%s' has %s values in a batch of %s rows. Set the batch's row count after filling it."
                                .formatted(wanted.getName(), vector.getValueCount(), rows));
            }
            NullRules.check(wanted, vector);
            vectors.add(vector);
        }
        return new VectorSchemaRoot(arranged, vectors, rows) {
            @Override
            public void close() {}
        };
    }

    private void checkSameColumns(VectorSchemaRoot batch) {
        List<Field> fields = batch.getSchema().getFields();
        boolean same = fields.size() == incoming.size();
        for (int i = 0; same && i < fields.size(); i++) {
            same = Objects.equals(fields.get(i).getName(), incoming.get(i).getName());
        }
        if (!same) {
            throw new InvalidInputException(
                    "A batch has the columns %s, but %s were declared. Give every batch the same."
                            .formatted(names(fields), names(incoming)));
        }
    }

    private static Map<String, Integer> positions(List<Field> incoming, List<Field> target) {
        Set<String> known = target.stream().map(Field::getName).collect(Collectors.toCollection(LinkedHashSet::new));
        Map<String, Integer> positions = new HashMap<>();
        for (int i = 0; i < incoming.size(); i++) {
            String name = Objects.toString(incoming.get(i).getName(), "");
            if (!known.contains(name)) {
                throw new InvalidInputException("The data has an unknown column '%s'; the expected columns are %s.%s"
                        .formatted(name, names(target), NearNames.suggest(name, known)));
            }
            if (positions.put(name, i) != null) {
                throw new InvalidInputException("The data has two columns named '%s'. Keep one.".formatted(name));
            }
        }
        return positions;
    }

    private static String names(List<Field> fields) {
        return fields.stream()
                .limit(NAMES_SHOWN_MAX)
                .map(field -> "'" + field.getName() + "'")
                .collect(Collectors.joining(", ", "[", fields.size() > NAMES_SHOWN_MAX ? ", ...]" : "]"));
    }

    private static void checkType(Field given, Field wanted) {
        if (!ColumnTypes.sameType(given, wanted)) {
            throw new InvalidInputException("Column '%s' is %s, but the data has %s. Cast it first."
                    .formatted(wanted.getName(), ColumnTypes.describe(wanted), ColumnTypes.describe(given)));
        }
    }
}
