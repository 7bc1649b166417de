package dev.sarissa.internal.metadata;

/**
 * What cleanup has given up. None of it ever goes back.
 *
 * @param floor versions below this are expired unless a tag or an open job keeps them
 * @param cutoffMillis an object whose id is older than this may be swept unless a version or an open job has it
 * @param cleanups the number of commits that cleanup has made
 */
public record Retention(long floor, long cutoffMillis, long cleanups) {}
