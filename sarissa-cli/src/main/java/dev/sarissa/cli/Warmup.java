package dev.sarissa.cli;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.List;

/** Runs the common commands once, so that the launcher can archive the classes that they load. */
public final class Warmup {
    private Warmup() {}

    public static void main(String[] arguments) throws IOException {
        Console silent =
                new Console(InputStream.nullInputStream(), OutputStream.nullOutputStream(), System.err, false, false);
        try (ScratchFolder scratch = new ScratchFolder()) {
            String table = scratch.path().resolve("table").toString();
            String parquet = scratch.path().resolve("rows.parquet").toString();
            String csv = Files.writeString(
                            scratch.path().resolve("rows.csv"), "id,name,score,day\n1,a,0.5,2026-01-31\n2,b,,\n")
                    .toString();
            List<List<String>> commands = List.of(
                    List.of("create", table, csv, "--rows-per-fragment", "1"),
                    List.of("scan", table, "--where", "id > 0", "--output", parquet),
                    List.of("append", table, parquet),
                    List.of("backfill", table, "--set", "twice = id * 2", "--job", "j", "--no-publish"),
                    List.of("job", "list", table),
                    List.of("publish", table, "j"),
                    List.of("update", table, "--set", "name = 'c'", "--where", "id = 1"),
                    List.of("delete", table, "--where", "id = 2"),
                    List.of("column", "add", table, "extra", "BIGINT"),
                    List.of("compact", table),
                    List.of("scan", table),
                    List.of("count", table, "--json"),
                    List.of("tag", table, "t"),
                    List.of("info", table),
                    List.of("history", table),
                    List.of("verify", table),
                    List.of("--help"));
            commands.forEach(command -> Main.run(silent, command.toArray(String[]::new)));
        }
    }
}
