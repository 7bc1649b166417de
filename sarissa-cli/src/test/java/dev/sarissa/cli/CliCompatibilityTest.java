package dev.sarissa.cli;

import dev.sarissa.testing.api.Baseline;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

class CliCompatibilityTest {
    private final List<String> lines = new ArrayList<>();

    @Test
    void theCommandsKeepWhatWasReleased() throws IOException {
        CommandLine parser = new CommandLine(Main.class);
        Main.COMMANDS.forEach(parser::addSubcommand);
        list("sarissa", parser.getCommandSpec());
        Baseline.checkLines("cli", lines);
    }

    private void list(String path, CommandSpec command) {
        lines.add(path);
        for (OptionSpec option : command.options()) {
            for (String name : option.names()) {
                list(path, name, option);
            }
        }
        command.positionalParameters()
                .forEach(parameter -> list(path, "argument " + parameter.index().min(), parameter));
        command.subcommands().forEach((name, child) -> list(path + " " + name, child.getCommandSpec()));
    }

    private void list(String path, String name, ArgSpec argument) {
        String line = path + " " + name;
        lines.add(argument.arity().max() > 0 && argument.isOption() ? line + " VALUE" : line);
        if (argument.isMultiValue()) {
            lines.add(line + " repeats");
        }
        if (argument.required() && argument.group() == null) {
            lines.add(path + " requires " + name);
        }
        if (argument.completionCandidates() != null) {
            argument.completionCandidates().forEach(value -> lines.add(line + " = " + value.toLowerCase(Locale.ROOT)));
        }
    }
}
