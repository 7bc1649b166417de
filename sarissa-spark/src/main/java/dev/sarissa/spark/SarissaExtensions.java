package dev.sarissa.spark;

import dev.sarissa.spark.internal.plan.EditRule;
import dev.sarissa.spark.internal.plan.OwnOptionsRule;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/**
 * Has {@code UPDATE} and {@code MERGE INTO} read only the columns that they use, racing merges leave one row for a key, inserts
 * leave the columns that they omit unwritten, and each mention of a table keep its options. Spark finds it on the class path when a
 * session starts. Naming it in {@code spark.sql.extensions} as well does no harm.
 */
public final class SarissaExtensions implements SparkSessionExtensionsProvider {
    /** Spark makes one as a session starts. */
    public SarissaExtensions() {}

    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
        extensions.injectHintResolutionRule(OwnOptionsRule::new);
        extensions.injectPostHocResolutionRule(EditRule::new);
        return BoxedUnit.UNIT;
    }
}
