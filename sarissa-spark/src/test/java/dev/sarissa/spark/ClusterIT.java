package dev.sarissa.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.testing.Service;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.apache.spark.launcher.JavaModuleOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Submits an application as a user would: the bundle in {@code --jars}, executors in JVMs of their own, and S3. */
class ClusterIT {
    @TempDir
    Path directory;

    @Test
    void aBackfillSurvivesAKilledExecutor() throws Exception {
        try (Service s3 = new Service("s3proxy")) {
            Map<String, String> store = Map.of(
                    "s3.endpoint",
                    "http://127.0.0.1:" + s3.port(),
                    "s3.region",
                    "us-east-1",
                    "s3.access-key-id",
                    Service.USER,
                    "s3.secret-access-key",
                    Service.SECRET);
            submit(store);
        }
        assertThat(directory.resolve("result")).hasContent(ClusterApplication.ROWS - 1 + ",-1 with 0 metadata reads");
        assertThat(directory.resolve("died")).exists();

        // Only what the killed task had computed and not yet staged is computed again.
        assertThat(Files.readAllLines(directory.resolve("computed")))
                .hasSize(ClusterApplication.ROWS + ClusterApplication.FATAL_ID % ClusterApplication.FRAGMENT_ROWS);
    }

    private void submit(Map<String, String> store) throws IOException, InterruptedException {
        String spark = BundleProcesses.script("spark-classpath");
        String jvm = BundleProcesses.QUICK_JVM + " -Djava.io.tmpdir=" + directory;
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(JavaModuleOptions.defaultModuleOptionArray()));
        command.addAll(List.of(jvm.split(" ")));
        command.addAll(List.of("-cp", spark, "org.apache.spark.deploy.SparkSubmit"));
        command.addAll(List.of("--master", "local-cluster[2,1,1024]", "--class", ClusterApplication.class.getName()));
        command.addAll(List.of("--jars", "local:" + System.getProperty("sarissa.bundle")));
        Map<String, String> settings = new TreeMap<>(Map.of(
                "driver.host", "127.0.0.1",
                "driver.bindAddress", "127.0.0.1",
                "ui.enabled", "false",
                "task.maxFailures", "2",
                "executor.extraClassPath", spark,
                "executor.extraJavaOptions", jvm,
                "sql.shuffle.partitions", "2",
                "sql.catalog.lake", SarissaCatalog.class.getName(),
                "sql.catalog.lake.warehouse", "s3://tables/warehouse"));
        store.forEach((key, value) -> settings.put("sarissa." + key, value));
        settings.forEach((key, value) -> command.addAll(List.of("--conf", "spark." + key + "=" + value)));
        command.addAll(List.of(applicationJar().toString(), directory.toString()));

        Files.createDirectory(directory.resolve("jars"));
        Files.createFile(directory.resolve("RELEASE"));
        Path log = directory.resolve("stderr");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment()
                .putAll(Map.of(
                        "SPARK_HOME", directory.toString(),
                        "SPARK_SCALA_VERSION", "2.13",
                        "SPARK_LOCAL_IP", "127.0.0.1",
                        "AWS_EC2_METADATA_DISABLED", "true"));
        assertThat(BundleProcesses.succeeds(builder)).as(this::logs).isTrue();
    }

    /** What the driver and the executors have logged, above the level of information. */
    private String logs() {
        StringBuilder logs = new StringBuilder();
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path log : files.filter(file -> file.endsWith("stderr")).toList()) {
                logs.append(Files.readString(log).replaceAll("(?m)^(\\S+ \\S+ INFO |Spark Executor Command).*\n", ""));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return logs.toString();
    }

    private Path applicationJar() throws IOException {
        Path jar = directory.resolve("application.jar");
        String entry = ClusterApplication.class.getName().replace('.', '/') + ".class";
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
                InputStream code = ClusterIT.class.getResourceAsStream("/" + entry)) {
            out.putNextEntry(new JarEntry(entry));
            code.transferTo(out);
        }
        return jar;
    }
}
