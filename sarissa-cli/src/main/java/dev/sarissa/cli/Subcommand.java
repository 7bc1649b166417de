package dev.sarissa.cli;

import java.io.IOException;

/** A command, whose fields picocli has filled. It reports failure by throwing. */
interface Subcommand {
    void run(Context context) throws IOException;
}
