package dev.sarissa.cli;

import dev.sarissa.CommitUnknownException;
import dev.sarissa.ConflictException;
import dev.sarissa.FunctionFailedException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.SarissaException;
import dev.sarissa.types.NearNames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** What the user is told about an exception. */
record Failure(int status, String message) {
    static final int STORAGE = 1;
    static final int BAD_INPUT = 2;
    static final int CONFLICT = 3;
    /** For a purge, this and a conflict both mean that it must be run again. */
    static final int STILL_HELD = 3;

    /** The end of a predicate's error: a line of its text, and a caret under the place. */
    private static final Pattern EXCERPT = Pattern.compile("\\n(  [^\\n]*)\\n( +)\\^\\z");

    static Failure of(Throwable error) {
        String message = withoutCaret(String.valueOf(error.getMessage()));
        if (error instanceof ParameterException wrongCall) {
            return new Failure(BAD_INPUT, usage(wrongCall));
        } else if (error instanceof FunctionFailedException) {
            return new Failure(
                    BAD_INPUT, message.contains("job '") ? message + " 'sarissa job abort' gives it up." : message);
        } else if (error instanceof InvalidInputException || error instanceof InvalidPathException) {
            return new Failure(BAD_INPUT, message);
        } else if (error instanceof ConflictException) {
            return new Failure(CONFLICT, message);
        } else if (error instanceof PurgeCommand.StillHeldException) {
            return new Failure(STILL_HELD, message);
        } else if (error instanceof CommitUnknownException unknown) {
            return new Failure(
                    STORAGE,
                    "%s 'sarissa history' shows whether it has landed; an append or a merge can be repeated safely with --key %s."
                            .formatted(message, unknown.key()));
        } else if (error instanceof SarissaException) {
            return new Failure(STORAGE, message);
        } else if (error instanceof OutOfMemoryError) {
            return new Failure(STORAGE, "Out of memory. Allow more, as in SARISSA_JAVA_OPTS=-Xmx8g.");
        } else if (error instanceof IOException || error instanceof UncheckedIOException) {
            return io(error);
        }
        return new Failure(
                STORAGE, "Unexpected %s. Run again with --verbose, and report the stack trace.".formatted(error));
    }

    /** An error has one line, so the text from the caret on stands for the place. */
    private static String withoutCaret(String message) {
        return EXCERPT.matcher(message).replaceFirst(excerpt -> {
            String rest = excerpt.group(1)
                    .replaceFirst("(?s).{%d}".formatted(excerpt.group(2).length()), "");
            return rest.isEmpty() ? "" : Matcher.quoteReplacement(" At: " + rest);
        });
    }

    /** An error may quote an argument, and a URL may hold a password. */
    static String withoutSecrets(String text) {
        // What follows the colon may hold spaces, unless it looks like a port.
        return text.replaceAll("(://[^\\s/:\\[]*):(?:(?!\\d+\\b).*|\\S*)@", "$1:***@")
                .replaceAll("(?i)(password=)(?:[^\\s&']|'(?=\\w))*+", "$1***");
    }

    private static Failure io(Throwable error) {
        if (error.getCause() instanceof SarissaException || error.getCause() instanceof IOException) {
            return of(error.getCause());
        } else if ("Broken pipe".equals(error.getMessage())) {
            // The reader has what it wanted.
            return new Failure(0, "");
        } else if (error instanceof AccessDeniedException denied) {
            return new Failure(
                    STORAGE,
                    "Permission is denied for '%s'. Grant it, or choose another place.".formatted(denied.getFile()));
        }
        String reason = error instanceof NoSuchFileException missing
                ? "there is no '" + missing.getFile() + "'"
                : error.getMessage();
        return new Failure(
                STORAGE, "Input or output failed: %s. Check the disk and the path, and try again.".formatted(reason));
    }

    private static String usage(ParameterException error) {
        String message = String.valueOf(error.getMessage()).replaceFirst("^Error: ", "");
        CommandLine command = error.getCommandLine();
        if (error instanceof UnmatchedArgumentException unmatched
                && !unmatched.isUnknownOption()
                && !command.getSubcommands().isEmpty()) {
            String name = unmatched.getUnmatched().get(0);
            message = "There is no command '%s'.%s"
                    .formatted(
                            name,
                            NearNames.suggest(name, command.getSubcommands().keySet()));
        }
        return "%s%s See '%s --help'."
                .formatted(
                        message,
                        message.matches("(?s).*[.?]") ? "" : ".",
                        command.getCommandSpec().qualifiedName());
    }
}
