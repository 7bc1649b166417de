package dev.sarissa.internal.file.lance.array;

import dev.sarissa.internal.file.Gather;
import dev.sarissa.internal.file.lance.decode.Decoding;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.file.lance.range.Rounds;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;

/** Reads a part of a column, as {@link ColumnDecoder} does a whole one. It is thread-safe. */
interface Part {
    Consumer<FieldVector> read(Spans rows, Decoding decoding);

    void measure(Spans rows, Rounds rounds, LongConsumer bytes);

    /** A part that the file was written without. */
    record Absent(long rowBytes) implements Part {
        @Override
        public Consumer<FieldVector> read(Spans rows, Decoding decoding) {
            decoding.budget().spend(Math.multiplyExact(rows.rows(), rowBytes));
            return target -> Gather.nulls(Words.size(rows.rows()), target);
        }

        @Override
        public void measure(Spans rows, Rounds rounds, LongConsumer bytes) {
            bytes.accept(Math.multiplyExact(rows.rows(), rowBytes));
        }
    }

    /** A struct, which is never null in this version. */
    record Struct(List<Part> fields) implements Part {
        @Override
        public Consumer<FieldVector> read(Spans rows, Decoding decoding) {
            List<Consumer<FieldVector>> fills = new ArrayList<>(fields.size());
            fields.forEach(field -> fills.add(field.read(rows, decoding)));
            return target -> {
                int count = Words.size(rows.rows());
                target.loadFieldBuffers(new ArrowFieldNode(count, 0), List.of(decoding.allBut(new BitSet(0), count)));
                List<FieldVector> children = target.getChildrenFromFields();
                for (int i = 0; i < fills.size(); i++) {
                    fills.get(i).accept(children.get(i));
                }
            };
        }

        @Override
        public void measure(Spans rows, Rounds rounds, LongConsumer bytes) {
            fields.forEach(field -> field.measure(rows, rounds, bytes));
        }
    }
}
