package dev.sarissa.internal.job;

import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.scan.RowSource;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** The rows of a version that a job has neither staged nor done. */
record RemainingView(RootContent content, Resolver resolver) implements RowSource {

    @Override
    public FragmentSlice slice(long fragmentId, Fragment fragment, List<Column> columns) {
        FragmentWork work = resolver.resolve(fragmentId, fragment);
        RoaringBitmap hidden = RoaringBitmap.andNot(work.scope(), work.toCompute());
        FragmentSlice slice = new RowSource.Committed(content).slice(fragmentId, fragment, columns);
        if (hidden.isEmpty()) {
            return slice;
        }
        hidden.or(content.storage().load(fragment.deleted()));
        hidden.runOptimize();
        return new FragmentSlice(fragmentId, fragment.rows(), RowSet.of(hidden), slice.layers());
    }
}
