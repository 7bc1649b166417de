package dev.sarissa.bench.corpus;

import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Measured;
import java.io.Serializable;
import java.util.function.Function;

/** What the same work gave for each system, in a JVM of its own. */
record Both<T>(T sarissa, Measured<T> lance) {
    static final int HEAP_MIB = 4096;

    private static final int PEER_LIMIT_SECONDS = 120;

    /** Work for either system. It is sent to a child JVM. */
    interface Trial<T> extends Serializable {
        T run(Side side) throws Exception;
    }

    static <T> Both<T> measure(Bench bench, Trial<T> trial) {
        return measure(bench, HEAP_MIB, trial);
    }

    static <T> Both<T> measure(Bench bench, int sarissaHeapMib, Trial<T> trial) {
        return new Both<>(bench.measure(sarissaHeapMib, () -> trial.run(Side.SARISSA)), lance(bench, trial));
    }

    static <T> Both<T> prepare(Bench bench, Trial<T> trial) {
        return new Both<>(bench.prepare(HEAP_MIB, () -> trial.run(Side.SARISSA)), lance(bench, trial));
    }

    private static <T> Measured<T> lance(Bench bench, Trial<T> trial) {
        return bench.peer(PEER_LIMIT_SECONDS, () -> trial.run(Side.LANCE));
    }

    <R> Both<R> map(Function<T, R> function) {
        return new Both<>(function.apply(sarissa), lance.map(function));
    }

    /** A line that shows both figures. */
    Line line(String work) {
        return new Line(work).lance(lance).sarissa(sarissa);
    }

    /** A line of two times, with the multiple of Lance's speed that Sarissa should reach. */
    static Line race(String work, Both<Double> seconds, double factor) {
        return new Line(work).race(seconds.lance(), seconds.sarissa(), factor);
    }
}
