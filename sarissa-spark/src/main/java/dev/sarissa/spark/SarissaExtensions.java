package dev.sarissa.spark;

import dev.sarissa.spark.internal.plan.EditRule;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/**
 * Has {@code UPDATE} and {@code MERGE INTO} read only the columns that they use, and racing merges leave one row for a key. Spark
 * finds it on the class path when a session starts. Naming it in {@code spark.sql.extensions} as well does no harm.
 */
public final class SarissaExtensions implements SparkSessionExtensionsProvider {
    /** Spark makes one as a session starts. */
    public SarissaExtensions() {}

    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
        extensions.injectPostHocResolutionRule(EditRule::new);
        return BoxedUnit.UNIT;
    }
}
