package dev.sarissa.types;

import dev.sarissa.InvalidInputException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * The way by which every given row enters a table. It matches columns to target fields by name, checks that batches are
 * valid Arrow data, and {@linkplain Casts casts} their values exactly.
 */
public final class ColumnMatcher {
    private static final int NAMES_SHOWN_MAX = 12;

    private final List<Field> incoming;
    private final List<Integer> present = new ArrayList<>();
    private final List<Integer> sources = new ArrayList<>();
    private final Schema arranged;
    private final DictionaryProvider dictionaries;

    private ColumnMatcher(
            Schema schema, DictionaryProvider dictionaries, List<Field> target, Predicate<Field> mayBeAbsent) {
        this.dictionaries = dictionaries;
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
    public static ColumnMatcher all(Schema incoming, DictionaryProvider dictionaries, List<Field> target) {
        return new ColumnMatcher(incoming, dictionaries, target, field -> false);
    }

    /** A matcher for data that may leave out nullable target columns. */
    public static ColumnMatcher subset(Schema incoming, DictionaryProvider dictionaries, List<Field> target) {
        return new ColumnMatcher(incoming, dictionaries, target, Field::isNullable);
    }

    /** The indexes of the target fields that the data has, ascending. */
    public List<Integer> present() {
        return Collections.unmodifiableList(present);
    }

    /**
     * Passes on a batch's rows with the target's columns. If no value needs a cast, they are the batch's own vectors.
     * Otherwise they come in pieces of bounded size, as a small batch may decode to a huge one. A piece is valid only
     * during the call.
     *
     * @param firstRow the number that messages give to the batch's first row
     * @throws InvalidInputException if the batch departs from the incoming columns, is not valid, or has a value that its
     *     column cannot hold. Earlier pieces may have been passed on
     */
    public void arrange(
            VectorSchemaRoot batch, long firstRow, BufferAllocator allocator, Consumer<VectorSchemaRoot> pieces) {
        checkSameColumns(batch);
        List<Field> fields = arranged.getFields();
        List<FieldVector> vectors = new ArrayList<>(sources.size());
        boolean fits = true;
        for (int i = 0; i < sources.size(); i++) {
            FieldVector vector = Layouts.storage(batch.getVector(sources.get(i)));
            vectors.add(vector);
            if (!Casts.fitsAsItIs(vector, fields.get(i))) {
                checkType(vector.getField(), fields.get(i));
                fits = false;
            }
        }
        BatchCheck.check(batch, dictionaries);
        int rows = batch.getRowCount();
        if (fits) {
            pieces.accept(new VectorSchemaRoot(arranged, vectors, rows));
            return;
        }
        RowBytes sizes = new RowBytes(
                vectors,
                dictionaries,
                fields.stream().mapToLong(ColumnTypes::fixedBytes).sum());
        for (int start = 0; start < rows; ) {
            int count = sizes.rowsWithin(start, rows - start, RowBytes.BATCH_BYTES);
            try {
                cast(vectors, start, count, allocator, pieces);
            } catch (MisfitException e) {
                throw e.refusal(firstRow);
            }
            start += count;
        }
    }

    private void cast(
            List<FieldVector> vectors,
            int start,
            int count,
            BufferAllocator allocator,
            Consumer<VectorSchemaRoot> pieces) {
        try (VectorSchemaRoot made = RowCopier.newBatch(arranged, allocator)) {
            List<FieldVector> columns = new ArrayList<>(vectors);
            for (int i = 0; i < columns.size(); i++) {
                FieldVector given = vectors.get(i);
                Field field = arranged.getFields().get(i);
                if (count < given.getValueCount() || !Casts.fitsAsItIs(given, field)) {
                    columns.set(i, made.getVector(i));
                    new VectorCast(dictionaries, Casts.Floats.EXACT).copy(given, start, count, columns.get(i), field);
                }
            }
            pieces.accept(new VectorSchemaRoot(arranged, columns, count));
        }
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

    private void checkType(Field given, Field wanted) {
        Casts.checkPossible(PlainTypes.of(given, dictionaries), wanted);
    }
}
