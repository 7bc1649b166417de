package dev.sarissa.internal.job;

/** What came of giving some rows to the function. It holds for as long as the inputs that were read do. */
public sealed interface Attempt extends StagedItem permits StagedFile, StagedFailure {
    ReadStamps readStamps();
}
