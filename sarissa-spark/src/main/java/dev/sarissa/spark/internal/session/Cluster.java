package dev.sarissa.spark.internal.session;

import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.sql.SparkSession;

/** Runs Sarissa's own tasks on Spark's executors. */
public final class Cluster {
    private Cluster() {}

    public static JavaSparkContext context() {
        return JavaSparkContext.fromSparkContext(SparkSession.active().sparkContext());
    }

    public static int parallelism() {
        return context().defaultParallelism();
    }

    /** Gives each item a Spark task of its own, and returns the results in order. */
    public static <T, R> List<R> map(List<T> items, Function<T, R> work) {
        return items.isEmpty()
                ? List.of()
                : context().parallelize(items, items.size()).map(work).collect();
    }
}
