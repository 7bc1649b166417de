package dev.sarissa.spark.internal.backfill;

import dev.sarissa.work.RowFailure;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.spark.SparkException;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The last projection of a query, which a task applies itself. A failure in Spark's own would end the task, and here it
 * costs one row.
 *
 * @param outputs the row's address, and then its values
 * @param errorsLeft a task that fails on more rows than this gives up
 */
record RowWise(Seq<Expression> outputs, Seq<Attribute> inputs, long errorsLeft) implements Serializable {
    private static final int MESSAGE_LENGTH_MAX = 1000;

    /** Spark would have repeated the task, which a passing fault needs. */
    private static final int TRIES = 3;

    /** Ends a task, and with it the Spark job. */
    static final class TooManyFailures extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final List<RowFailure> failures;

        TooManyFailures(List<RowFailure> failures) {
            super("The expressions failed on too many rows.");
            this.failures = failures;
        }

        List<RowFailure> failures() {
            return failures;
        }
    }

    /** Null unless Spark needs nothing but the row to evaluate the projection. */
    static @Nullable RowWise of(Project projection, long errorsLeft) {
        List<Expression> outputs = CollectionConverters.asJava(projection.projectList()).stream()
                .map(Expression.class::cast)
                .toList();
        return outputs.stream().anyMatch(SubqueryExpression::hasSubquery)
                ? null
                : new RowWise(
                        CollectionConverters.asScala(outputs).toList(),
                        projection.child().output().toList(),
                        errorsLeft);
    }

    /** A function from a task's rows to their outputs. It gives null for a row that fails, and adds that to the list. */
    Function<InternalRow, @Nullable InternalRow> open(List<RowFailure> failures) {
        UnsafeProjection all = UnsafeProjection.create(outputs, inputs);
        UnsafeProjection address = UnsafeProjection.create(
                CollectionConverters.asScala(List.of(outputs.head())).toList(), inputs);
        all.initialize(TaskContext.getPartitionId());
        return row -> {
            for (int tries = 1; ; tries++) {
                try {
                    return all.apply(row);
                } catch (Exception e) { // Scala throws checked exceptions without declaring them.
                    if (TaskContext.get().isInterrupted()
                            || Thread.currentThread().isInterrupted()) {
                        throw e;
                    }
                    if (tries == TRIES) {
                        failures.add(failure(address.apply(row).getLong(0), e));
                        if (failures.size() > errorsLeft) {
                            throw new TooManyFailures(failures);
                        }
                        return null;
                    }
                }
            }
        };
    }

    private static RowFailure failure(long address, Exception error) {
        // Spark wraps what a user's function throws.
        Throwable cause = error instanceof SparkException && error.getCause() != null ? error.getCause() : error;
        String message = Objects.requireNonNullElse(cause.getMessage(), "").strip();
        return new RowFailure(
                address,
                cause.getClass().getSimpleName(),
                message.substring(0, Math.min(message.length(), MESSAGE_LENGTH_MAX)));
    }
}
