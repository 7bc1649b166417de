package dev.sarissa.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;

/** The standard streams of one run, and whether a person is watching them. */
record Console(InputStream in, OutputStream out, PrintStream err, boolean outIsTerminal, boolean errIsTerminal) {
    /** Java cannot tell which single streams are terminals, so the launcher says. */
    static Console system() {
        String terminals = System.getProperty("sarissa.terminals", "");
        return new Console(
                System.in,
                new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16),
                new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
                terminals.contains("out"),
                terminals.contains("err"));
    }
}
