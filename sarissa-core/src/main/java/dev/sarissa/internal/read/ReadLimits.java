package dev.sarissa.internal.read;

/**
 * How much a reader takes on at once. Bytes are estimates of decoded size.
 *
 * @param stepsAhead how many batches may be in progress or waiting for the consumer
 * @param bytesAhead no further batch is started once those add up to this
 */
record ReadLimits(int batchRows, long batchBytes, int stepsAhead, long bytesAhead) {
    static final ReadLimits DEFAULT = new ReadLimits(256 << 10, 8 << 20, 16, 32 << 20);

    /** The rows in a batch whose rows are this wide: at least one. */
    int rowsPerBatch(long rowBytes) {
        return (int) Math.max(1, Math.min(batchRows, batchBytes / Math.max(1, rowBytes)));
    }
}
