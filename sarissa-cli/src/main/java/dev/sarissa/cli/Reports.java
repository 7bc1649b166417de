package dev.sarissa.cli;

import dev.sarissa.Holder;
import dev.sarissa.sql.value.Texts;
import java.util.List;

/** The parts of a result that several commands have. */
final class Reports {
    private Reports() {}

    static void staleCells(Context context, long cells) {
        context.field("stale_cells", cells);
        if (cells > 0) {
            context.say("That made %s stale. 'sarissa refresh' computes them again."
                    .formatted(Texts.count(cells, "computed cell")));
        }
    }

    static void holders(Context context, String heading, List<Holder> holders) {
        if (!holders.isEmpty()) {
            context.say(heading);
        }
        for (Holder holder : holders) {
            context.say("%11s  %s".formatted(Units.bytes(holder.bytes()), holder.advice()));
        }
    }
}
