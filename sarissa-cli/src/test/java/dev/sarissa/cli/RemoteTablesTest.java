package dev.sarissa.cli;

import static dev.sarissa.cli.Run.csv;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import dev.sarissa.internal.storage.Stores;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.testing.Service;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The commands on a real S3 server and a real PostgreSQL, which they find through the usual variables. */
@Timeout(300)
class RemoteTablesTest {
    @TempDir
    static Path dir;

    @AutoClose
    static Service s3;

    @AutoClose
    static Service postgres;

    @AutoClose
    static Shell shell;

    @AutoClose
    static Stores stores;

    static String database;

    @BeforeAll
    static void start() throws IOException {
        s3 = new Service("s3proxy");
        postgres = new Service("postgres");
        String endpoint = "http://127.0.0.1:" + s3.port();
        database = "postgresql://127.0.0.1:" + postgres.port() + "/postgres";
        shell = new Shell(Map.of(
                "AWS_ENDPOINT_URL",
                endpoint,
                "AWS_ACCESS_KEY_ID",
                Service.USER,
                "AWS_SECRET_ACCESS_KEY",
                Service.SECRET,
                "AWS_CONFIG_FILE",
                dir.resolve("none").toString(),
                "AWS_SHARED_CREDENTIALS_FILE",
                dir.resolve("none").toString(),
                "AWS_EC2_METADATA_DISABLED",
                "true",
                "PGHOST",
                "127.0.0.1",
                "PGPORT",
                String.valueOf(postgres.port()),
                "PGUSER",
                Service.USER,
                "PGPASSWORD",
                Service.SECRET));
        stores = new Stores(Map.of(
                "s3.endpoint",
                endpoint,
                "s3.region",
                "us-east-1",
                "s3.access-key-id",
                Service.USER,
                "s3.secret-access-key",
                Service.SECRET));
    }

    private static String text(Object... arguments) throws IOException {
        Run run = shell.run(arguments);
        assertThat(run.status()).as(run.err()).isZero();
        assertThat(run.out() + run.err()).doesNotContain(Service.SECRET);
        return run.out();
    }

    private static Stream<String> ids(String table) throws IOException {
        return text("scan", table, "--columns", "id", "--format", "csv").lines().skip(1);
    }

    @Test
    void everyCommandWorksOnS3() throws IOException {
        String table = "s3://tables/every";
        text("create", table, csv(dir, 0, 4), "--rows-per-fragment", 2);
        assertThat(text("coordinator", table)).isEqualTo("storage\n");
        text("append", table, csv(dir, 4, 6));
        text("backfill", table, "--set", "twice = id * 2", "--job", "j", "--no-publish");
        assertThat(text("job", "list", table, "--json")).contains("\"staged_rows\":6");
        assertThat(text("job", "show", table, "j")).contains("twice");
        assertThat(text("publish", table, "j", "--json")).contains("\"pending_rows\":0");
        text("backfill", table, "--set", "other = id", "--job", "k", "--no-publish", "--max-fragments", 1);
        text("job", "abort", table, "k");
        text("update", table, "--set", "twice = -1", "--where", "id = 1");
        text("delete", table, "--where", "id IN (2, 3, 4)");
        text("column", "add", table, "extra", "BIGINT");
        text("column", "rename", table, "twice", "doubled");
        text("column", "drop", table, "extra");
        text("index", table, "name", "--type", "bloom");
        assertThat(text("explain", table, "--where", "id = 5", "--json")).contains("\"fragments_scanned\":1");
        assertThat(text("compact", table, "--json")).contains("\"fragments_added\":1");
        text("tag", table, "first", "--version", 1);
        String rows = "id,name,doubled\n0,n0,0\n1,n1,-1\n5,n5,10\n";
        assertThat(text("scan", table, "--format", "csv")).isEqualTo(rows);

        text("export", table, "s3://tables/every.lance");
        text("import", "s3://tables/back", "s3://tables/every.lance");
        text("overwrite", table, csv(dir, 7, 8));
        assertThat(ids(table)).containsExactly("7");
        assertThat(text("history", table)).contains("publish", "compact", "overwrite");
        text("cleanup", table, "--older-than", "0s");
        text("restore", table, "--version", 1);

        assertThat(text("count", table, "--where", "name > 'n0'", "--json")).contains("\"rows\":3");
        assertThat(text("info", table, "--json")).contains("\"rows\":4");
        assertThat(text("scan", "s3://tables/back", "--format", "csv")).isEqualTo(rows);
        text("verify", table);
    }

    @Test
    void aTableOnS3CommitsThroughPostgresAndSwitchesEitherWay() throws IOException {
        String table = "s3://tables/coordinated";
        text("create", table, csv(dir, 0, 2), "--coordinator", database);
        assertThat(text("coordinator", table)).isEqualTo(database + "\n");
        text("backfill", table, "--set", "twice = id * 2");
        assertThat(text("coordinator", table, "storage", "--json")).contains("\"coordinator\":\"storage\"");
        text("delete", table, "--where", "id = 0");

        Run wrong = shell.run("coordinator", table, database.replace("://", "://sarissa:mistyped@"), "--verbose");
        assertThat(wrong.status()).isEqualTo(Failure.STORAGE);
        assertThat(wrong.err()).contains("password authentication failed").doesNotContain("mistyped");
        assertThat(text("coordinator", table)).isEqualTo("storage\n");

        assertThat(text("coordinator", table, database.replace("://", "://sarissa:" + Service.SECRET + "@")))
                .contains(database);
        text("append", table, csv(dir, 2, 3));
        assertThat(contents(stores.open(table), ""))
                .anyMatch(content -> content.contains(database))
                .noneMatch(content -> content.contains(Service.SECRET));
        text("cleanup", table, "--older-than", "0s");
        text("verify", table);

        postgres.crash();
        Run down = shell.run("delete", table, "--where", "id = 1");
        assertThat(down.status()).isEqualTo(Failure.STORAGE);
        assertThat(down.err()).contains(database).hasLineCount(1);
        assertThat(ids(table)).containsExactly("1", "2");
    }

    private static Stream<String> contents(ObjectStore store, String directory) {
        return store.list(directory)
                .map(name -> directory + name)
                .flatMap(path -> path.endsWith("/")
                        ? contents(store, path)
                        : Stream.of(unpacked(store.read(path).orElseThrow())));
    }

    /** An object's bytes as text, followed by those of its zstd frame, if it has one. */
    private static String unpacked(byte[] object) {
        String text = new String(object, ISO_8859_1);
        int frame = text.indexOf("(\u00b5/\u00fd");
        return frame < 0 ? text : text + new String(Zstd.decompressFrame(object, frame), ISO_8859_1);
    }

    @Test
    void aWrongBucketIsNamed() throws IOException {
        Run run = shell.run("create", "s3://absent/table", csv(dir, 0, 1), "--verbose");
        assertThat(run.status()).isEqualTo(Failure.STORAGE);
        assertThat(run.err()).contains("the bucket does not exist").doesNotContain(Service.SECRET);
    }
}
