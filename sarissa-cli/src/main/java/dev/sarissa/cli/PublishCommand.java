package dev.sarissa.cli;

import dev.sarissa.Commit;
import dev.sarissa.ConflictException;
import dev.sarissa.Job;
import dev.sarissa.OnConflict;
import dev.sarissa.Table;
import dev.sarissa.sql.value.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

@Command(name = "publish", description = "Make the staged work of jobs visible, in one version.")
final class PublishCommand extends TableAction {
    @Parameters(index = "1..*", arity = "1..*", paramLabel = "JOB", description = "Open jobs.")
    private List<String> names = new ArrayList<>();

    @Option(
            names = "--on-conflict",
            paramLabel = "RULE",
            converter = Rule.class,
            description =
                    "For cells that another job has published meanwhile: fail (default), keep-existing or overwrite.")
    private OnConflict onConflict = OnConflict.FAIL;

    @Override
    void run(Context context, Table table) {
        List<Job> jobs = names.stream().distinct().map(table::openJob).toList();
        Supplier<Commit> publish = () -> table.publish(jobs, onConflict);
        Commit commit = onConflict == OnConflict.FAIL ? advising(publish) : publish.get();
        long pending = jobs.stream()
                .filter(Job::isOpen)
                .mapToLong(job -> job.progress().pendingRows())
                .sum();
        context.field("version", commit.version())
                .field("published_rows", commit.rows())
                .field("pending_rows", pending);
        context.say("Published %s of %s in version %d; %s pending."
                .formatted(
                        Texts.count(commit.rows(), "row"),
                        Texts.count(jobs.size(), "job"),
                        commit.version(),
                        pending == 0 ? "none" : Units.number(pending)));
    }

    /** Publishes, and words the way out of a conflict for the command line. */
    static <T> T advising(Supplier<T> publish) {
        try {
            return publish.get();
        } catch (ConflictException e) {
            ConflictException explained = new ConflictException(
                    e.getMessage()
                            + " Where two jobs wrote the same cells, 'sarissa publish --on-conflict' keep-existing or overwrite settles it.");
            explained.addSuppressed(e);
            throw explained;
        }
    }

    static final class Rule implements ITypeConverter<OnConflict> {
        @Override
        public OnConflict convert(String text) {
            return switch (text.toLowerCase(Locale.ROOT)) {
                case "fail" -> OnConflict.FAIL;
                case "keep-existing", "keep_existing" -> OnConflict.KEEP_EXISTING;
                case "overwrite" -> OnConflict.OVERWRITE;
                default -> throw new TypeConversionException("expected fail, keep-existing or overwrite");
            };
        }
    }
}
