package dev.sarissa.cli;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose what to read. Without any, it is the latest version. */
final class VersionOptions {
    @Option(names = "--version", paramLabel = "N", description = "Read this version.")
    private @Nullable Long version;

    @Option(names = "--tag", paramLabel = "TAG", description = "Read the version that a tag names.")
    private @Nullable String tag;

    @Option(
            names = "--as-of",
            paramLabel = "TIME",
            description = "Read the version of this time, which is in UTC unless it has an offset.")
    private @Nullable Instant time;

    @Option(
            names = "--staged",
            paramLabel = "JOB",
            description = "Read a job's version with its staged work. Repeat to combine jobs.")
    private List<String> jobs = new ArrayList<>();

    Snapshot snapshot(Table table) {
        if (Stream.of(version, tag, time).filter(Objects::nonNull).count() + (jobs.isEmpty() ? 0 : 1) > 1) {
            throw new InvalidInputException(
                    "--version, --tag, --as-of and --staged each choose what to read. Give only one.");
        } else if (version != null) {
            return table.version(version);
        } else if (tag != null) {
            return table.tagged(tag);
        } else if (time != null) {
            return table.asOf(time);
        }
        return jobs.isEmpty()
                ? table.latest()
                : table.staged(jobs.stream().distinct().map(table::openJob).toArray(Job[]::new));
    }
}
