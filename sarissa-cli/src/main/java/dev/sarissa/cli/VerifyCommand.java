package dev.sarissa.cli;

import dev.sarissa.CorruptTableException;
import dev.sarissa.Table;
import dev.sarissa.VerifyReport;
import dev.sarissa.sql.value.Texts;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(name = "verify", description = "Check every structure and checksum of the retained versions.")
final class VerifyCommand extends TableAction {
    @Override
    void run(Context context, Table table) throws IOException {
        VerifyReport report = table.verify();
        context.field("ok", report.isSound()).fields(report);
        for (String problem : report.problems()) {
            context.say(problem);
        }
        String checked = "Checked %s and %s (%s)"
                .formatted(
                        Texts.count(report.versions(), "version"),
                        Texts.count(report.files(), "file"),
                        Units.bytes(report.bytes()));
        if (report.isSound()) {
            context.field("version", table.latest().version());
            context.say(checked + ". The table is sound.");
            return;
        }
        // The report is the result, also when the exit status is a failure.
        context.finish();
        throw new CorruptTableException("%s, and found %s. The first: %s"
                .formatted(
                        checked,
                        Texts.count(report.problems().size(), "problem"),
                        report.problems().get(0)));
    }
}
