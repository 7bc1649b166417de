package dev.sarissa.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InterchangeTest {
    @TempDir
    Path directory;

    @Test
    void aTableGoesOutAndComesBack() throws IOException {
        Path table = directory.resolve("table");
        Path dataset = directory.resolve("out.lance");
        Path back = directory.resolve("back");
        Run.text("create", table, Run.csv(directory, 0, 10), "--rows-per-fragment", 4);
        Run.text("delete", table, "--where", "id = 5");

        assertThat(Run.fields("version rows exported_version lance_version files_written", "export", table, dataset))
                .isEqualTo("version=3 rows=9 exported_version=2 lance_version=1 files_written=0");
        assertThat(Run.fields("version rows lance_version", "export", table, dataset, "--version", 1, "--copy"))
                .isEqualTo("version=3 rows=10 lance_version=2");
        Run imported = Run.of("import", back, dataset, "--version", 1);

        assertThat(imported.out()).contains("9 rows in 3 fragments", "Keep the dataset");
        assertThat(imported.err()).startsWith("warning: Some files lie outside the dataset");
        assertThat(Run.text("scan", back)).isEqualTo(Run.text("scan", table));
        assertThat(Run.text("info", table)).contains("export:" + dataset);
        assertThat(Run.fields("version", "export", table, dataset, "--unpin")).isEqualTo("version=4");
        assertThat(Run.error(2, "export", table, dataset, "--unpin")).contains("no pin");
    }

    @Test
    void checksumDoesWhatAnImportLeft() throws IOException {
        Path table = directory.resolve("table");
        Path dataset = directory.resolve("out.lance");
        Path back = directory.resolve("back");
        Run.text("create", table, Run.csv(directory, 0, 10), "--rows-per-fragment", 4);
        Run.text("export", table, dataset, "--copy");

        assertThat(Run.of("import", back, dataset, "--max-checksum-bytes", 0).err())
                .contains("run 'sarissa checksum %s'".formatted(back));
        assertThat(Run.text("info", back)).contains("with no block checksums");
        String unchecked = Run.fields("unchecked_bytes", "info", back).replace("unchecked_", "");

        assertThat(Run.fields("version files bytes", "checksum", back)).isEqualTo("version=2 files=3 " + unchecked);
        assertThat(Run.fields("version files", "checksum", back, "--repair")).isEqualTo("version=2 files=0");
        assertThat(Run.fields("unchecked_bytes", "info", back)).isEqualTo("unchecked_bytes=0");
        assertThat(Run.text("scan", back)).isEqualTo(Run.text("scan", table));
    }

    @Test
    void wrongCallsAreExplained() throws IOException {
        Path table = directory.resolve("table");
        Path dataset = directory.resolve("out.lance");
        assertThat(Run.error(2, "import", table, dataset)).contains("no Lance dataset");
        assertThat(Run.error(2, "import", table, dataset, "--version", 1, "--tag", "a"))
                .contains("only one");
        Run.text("create", table, Run.csv(directory, 0, 1));
        assertThat(Run.error(2, "export", table, dataset, "--version", 7)).contains("no version 7");
        assertThat(Run.error(2, "export", table, dataset, "--unpin", "--copy")).contains("--unpin");
        assertThat(dataset).doesNotExist();
    }
}
