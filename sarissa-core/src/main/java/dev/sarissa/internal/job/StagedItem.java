package dev.sarissa.internal.job;

import dev.sarissa.internal.metadata.model.RowSet;
import java.io.Serializable;

/** Something that a job has learned about some rows of one fragment, and keeps in its receipts until a publish. */
public sealed interface StagedItem extends Serializable permits Attempt, Finding {
    RowSet rows();
}
