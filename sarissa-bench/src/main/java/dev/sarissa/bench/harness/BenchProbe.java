package dev.sarissa.bench.harness;

import java.io.Serializable;

/** A measurement. It is sent to a child JVM, so all that it captures and returns must be serializable. */
@FunctionalInterface
public interface BenchProbe<T> extends Serializable {
    T run() throws Exception;
}
