package dev.sarissa.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the Python example of docs/spark.md in PySpark's own distribution, with the bundle in {@code spark.jars}. */
class PySparkIT {
    private static final String BEFORE = """
            import os, sys
            import pyarrow as pa
            from pyspark.sql import SparkSession

            spark = SparkSession.builder.master("local[1]").config(map={
                "spark.jars": "local:" + sys.argv[1],
                "spark.driver.host": "127.0.0.1",
                "spark.driver.extraJavaOptions": sys.argv[2],
                "spark.ui.enabled": False,
                "spark.sql.catalog.lake": "dev.sarissa.spark.SarissaCatalog",
                "spark.sql.catalog.lake.warehouse": os.path.abspath("lake"),
            }).getOrCreate()
            spark.sql("CREATE TABLE lake.docs AS SELECT * FROM VALUES (1, 'a'), (2, 'banana') AS t(id, text)")

            def model(texts):
                return pa.array([[len(text), text.count("a")] for text in texts.to_pylist()], pa.list_(pa.float32()))
            """;

    private static final String AFTER = """
            with open("result", "w") as out:
                print(sorted(map(tuple, spark.table("lake.docs").collect())), file=out)
                print(spark.table("lake.docs.jobs").count(), "open jobs", file=out)
            plan = spark.sql("EXPLAIN UPDATE lake.docs SET id = 0").first()[0]
            assert "text#" not in plan.split("BatchScan")[1], "The extension has not loaded itself: " + plan
            spark.stop()
            """;

    @TempDir
    Path directory;

    @Test
    void theExampleFillsAVectorColumn() throws Exception {
        List<String> examples = DocsTest.examples("python");
        assertThat(examples).isNotEmpty();
        Path script = Files.writeString(directory.resolve("example.py"), BEFORE + String.join("", examples) + AFTER);
        String python = BundleProcesses.script("python-env") + "/bin/python";
        Path log = directory.resolve("log");
        ProcessBuilder builder = new ProcessBuilder(
                        python,
                        script.toString(),
                        System.getProperty("sarissa.bundle"),
                        BundleProcesses.QUICK_JVM + " -Djava.io.tmpdir=" + directory)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().remove("SPARK_HOME");
        builder.environment()
                .putAll(Map.of(
                        "PYSPARK_PYTHON",
                        python,
                        "PYSPARK_DRIVER_PYTHON",
                        python,
                        "JAVA_HOME",
                        System.getProperty("java.home")));

        boolean succeeded = BundleProcesses.succeeds(builder);

        assertThat(succeeded).as(Files.readString(log)).isTrue();
        assertThat(Files.readAllLines(directory.resolve("result")))
                .containsExactly("[(1, 'a', [1.0, 1.0]), (2, 'banana', [6.0, 3.0])]", "0 open jobs");
    }
}
