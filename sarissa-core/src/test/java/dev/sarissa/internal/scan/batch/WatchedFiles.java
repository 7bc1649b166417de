package dev.sarissa.internal.scan.batch;

import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.testing.ForwardingFiles;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.UnaryOperator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.RoaringBitmap;

/** Records the reads of data files, and can spoil them. */
final class WatchedFiles extends ForwardingFiles {
    record Read(DataFile file, List<Integer> positions, RoaringBitmap rows) {}

    private final Queue<Read> reads = new ConcurrentLinkedQueue<>();
    private volatile UnaryOperator<Read> fault = read -> read;

    WatchedFiles(DataFiles files) {
        super(files);
    }

    List<Read> reads() {
        return List.copyOf(reads);
    }

    long rowsRead(int position) {
        return reads.stream()
                .filter(read -> read.positions().contains(position))
                .mapToLong(read -> read.rows().getLongCardinality())
                .sum();
    }

    void inject(UnaryOperator<Read> newFault) {
        fault = newFault;
    }

    @Override
    public List<FieldVector> read(
            DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows, ByteBudget budget) {
        Read read = fault.apply(new Read(file, List.copyOf(positions), rows.clone()));
        reads.add(read);
        return super.read(file, positions, as, read.rows(), budget);
    }
}
