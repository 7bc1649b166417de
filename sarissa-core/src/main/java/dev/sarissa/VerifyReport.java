package dev.sarissa;

import java.util.List;

/**
 * What {@link Table#verify} checked and found.
 *
 * @param problems a sentence for each of the first 1,000 faults, naming its file
 */
public record VerifyReport(long versions, long files, long bytes, List<String> problems) {
    public boolean isSound() {
        return problems.isEmpty();
    }
}
