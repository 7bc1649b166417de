package dev.sarissa.types;

import dev.sarissa.InvalidInputException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.RunEndEncodedVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.util.OversizedAllocationException;
import org.jspecify.annotations.Nullable;

/** Copies values into a vector of another type or layout. What a null hides is neither copied nor checked. */
record VectorCast(DictionaryProvider dictionaries, Casts.Floats floats) {
    /** Copies a run of slots. Targets come in ascending order, and one that is skipped stays null. */
    private interface Copier {
        void copy(int start, int count, int at);
    }

    /** A target vector with its field, and what messages call it. */
    private record Target(FieldVector vector, Field field, String path, boolean isMapEntry) {
        Target child(int index, String step, boolean entry) {
            return new Target(
                    vector.getChildrenFromFields().get(index),
                    field.getChildren().get(index),
                    path + step,
                    entry);
        }

        MisfitException misfit(@Nullable String value, int slot) {
            return new MisfitException(path, field, value, slot);
        }
    }

    /** Fills a new vector of a field's type, and sets its value count. */
    void copy(FieldVector from, int start, int count, FieldVector to, Field field) {
        try {
            copier(from, new Target(to, field, field.getName(), false)).copy(start, count, 0);
            to.setValueCount(count);
        } catch (OversizedAllocationException e) {
            throw new InvalidInputException(
                    "Column '%s' has more bytes in a batch than %s can hold. Split its values over several rows."
                            .formatted(field.getName(), ColumnTypes.describe(field)),
                    e);
        }
    }

    private Copier copier(FieldVector given, Target to) {
        FieldVector from = Layouts.storage(given);
        if (Casts.fitsAsItIs(from, to.field)) {
            return (start, count, at) -> RowCopier.copy(from, start, count, to.vector, at);
        } else if (from instanceof RunEndEncodedVector runs) {
            return repeated(runs, copier(runs.getValuesVector(), to));
        }
        Copier present = present(from, to);
        return (start, count, at) -> {
            for (int done = 0; done < count; done++) {
                int first = done;
                while (done < count && !from.isNull(start + done)) {
                    done++;
                }
                if (done > first) {
                    present.copy(start + first, done - first, at + first);
                }
                if (done < count && !to.field.isNullable()) {
                    throw to.misfit(null, start + done);
                }
            }
        };
    }

    /** A copier for slots that are not null. */
    private Copier present(FieldVector from, Target to) {
        FieldVector dictionary = Layouts.dictionary(from, dictionaries);
        if (dictionary != null) {
            return looked((BaseIntVector) from, copier(dictionary, to));
        } else if (from instanceof NullVector) {
            return (start, count, at) -> {};
        } else if (from instanceof StructVector struct) {
            return structs(struct, to);
        } else if (Layouts.isList(from)) {
            return lists(from, to);
        } else if (from.getField().getType().equals(to.field.getType())) {
            return (start, count, at) -> RowCopier.copy(from, start, count, to.vector, at);
        } else if (Layouts.isPackedBytes(from) && to.vector instanceof BaseVariableWidthVector bytes) {
            return (start, count, at) -> RowCopier.copyValidBytes(from, start, count, bytes, at);
        }
        ScalarCasts.Cast cast = ScalarCasts.between(from, to.vector, floats);
        return (start, count, at) -> {
            for (int i = 0; i < count; i++) {
                if (!cast.copy(start + i, at + i)) {
                    throw to.misfit(ScalarCasts.show(from, start + i), start + i);
                }
            }
        };
    }

    private static Copier looked(BaseIntVector indices, Copier values) {
        return (start, count, at) -> {
            for (int i = 0; i < count; i++) {
                copyFor(start + i, values, (int) indices.getValueAsLong(start + i), 1, at + i);
            }
        };
    }

    private static Copier repeated(RunEndEncodedVector runs, Copier values) {
        return (start, count, at) -> {
            int run = runs.getPhysicalIndex(start);
            for (int i = 0; i < count; i++) {
                if (start + i >= Layouts.runEnd(runs, run)) {
                    run++;
                }
                copyFor(start + i, values, run, 1, at + i);
            }
        };
    }

    private static void copyFor(int slot, Copier inner, int start, int count, int at) {
        try {
            inner.copy(start, count, at);
        } catch (MisfitException e) {
            throw e.within(slot);
        }
    }

    private Copier structs(StructVector from, Target to) {
        List<FieldVector> given = from.getChildrenFromFields();
        int[] sources = Casts.sources(given.stream().map(FieldVector::getName).toList(), to.field, to.isMapEntry);
        List<Copier> children = IntStream.range(0, sources.length)
                .filter(i -> sources[i] >= 0)
                .mapToObj(i -> copier(
                        given.get(sources[i]),
                        to.child(i, "." + to.field.getChildren().get(i).getName(), false)))
                .toList();
        return (start, count, at) -> {
            for (int i = 0; i < count; i++) {
                ((StructVector) to.vector).setIndexDefined(at + i);
            }
            children.forEach(child -> child.copy(start, count, at));
        };
    }

    private Copier lists(FieldVector from, Target to) {
        boolean isMap = from instanceof MapVector || to.vector instanceof MapVector;
        Copier items = copier(Layouts.items(from), to.child(0, "[]", isMap));
        return (start, count, at) -> {
            for (int i = 0; i < count; i++) {
                int slot = start + i;
                int length = (int) Layouts.length(from, slot);
                if (to.vector instanceof FixedSizeListVector fixed && length != fixed.getListSize()) {
                    throw to.misfit("a list of %d item%s".formatted(length, length == 1 ? "" : "s"), slot);
                }
                copyFor(
                        slot,
                        items,
                        (int) Layouts.start(from, slot),
                        length,
                        Layouts.addList(to.vector, at + i, length));
            }
        };
    }
}
