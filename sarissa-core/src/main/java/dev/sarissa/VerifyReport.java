package dev.sarissa;

import java.util.List;

/**
 * What {@link Table#verify} checked and found.
 *
 * @param versions the versions that were checked
 * @param files the files that were read
 * @param bytes their size
 * @param problems a sentence for each of the first 1,000 faults, naming its file
 */
public record VerifyReport(long versions, long files, long bytes, List<String> problems) {
    /** Whether nothing was found wrong. */
    public boolean isSound() {
        return problems.isEmpty();
    }
}
