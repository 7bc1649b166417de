package dev.sarissa.internal.scan.batch;

import dev.sarissa.internal.metadata.model.FragmentSlice;
import java.util.Map;

/**
 * Rows to read in a given order, perhaps with repeats.
 *
 * @param slices by fragment id, for every fragment that an address names; what they hide is not looked at
 */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
public record RowsToTake(long[] addresses, Map<Long, FragmentSlice> slices) {}
