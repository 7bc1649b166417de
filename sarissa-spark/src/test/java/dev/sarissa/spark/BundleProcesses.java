package dev.sarissa.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** The processes that the tests of the bundle start. */
final class BundleProcesses {
    static final String QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

    private BundleProcesses() {}

    /** What one of the project's scripts prints. */
    static String script(String name) throws IOException, InterruptedException {
        Process script = new ProcessBuilder(
                        Path.of("../scripts", name).toAbsolutePath().toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String output = new String(script.getInputStream().readAllBytes(), UTF_8);
        assertThat(script.waitFor()).isZero();
        return output.strip();
    }

    /** Runs an application, and ends whatever it leaves running. */
    static boolean succeeds(ProcessBuilder application) throws IOException, InterruptedException {
        Process driver = application.start();
        try {
            return driver.waitFor(8, TimeUnit.MINUTES) && driver.exitValue() == 0;
        } finally {
            driver.descendants().forEach(ProcessHandle::destroyForcibly);
            driver.destroyForcibly();
        }
    }
}
