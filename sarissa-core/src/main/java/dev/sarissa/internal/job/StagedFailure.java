package dev.sarissa.internal.job;

import dev.sarissa.internal.metadata.model.RowError;
import dev.sarissa.internal.metadata.model.RowSet;

/** Rows on which the function has failed with one error. */
public record StagedFailure(RowSet rows, RowError error, ReadStamps readStamps) implements Attempt {}
