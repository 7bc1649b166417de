package dev.sarissa.internal.commit;

import dev.sarissa.internal.metadata.Layout;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * One listing of a table's marker files, whose names say all. It shows that the table still exists, how far cleanup has gone,
 * and which writers hold commit tickets.
 *
 * @param floor cleanup deletes no root at or above this
 * @param tickets in the order in which they are served
 */
record Markers(long floor, List<Ticket> tickets) {
    static final String FLOOR_PREFIX = "floor-";

    /** The markers among these names, or nothing if they hold no floor. */
    static Optional<Markers> parse(List<String> names) {
        OptionalLong floor = floors(names).max();
        return floor.isPresent() ? Optional.of(new Markers(floor.getAsLong(), tickets(names))) : Optional.empty();
    }

    static List<Ticket> tickets(List<String> names) {
        return names.stream()
                .flatMap(name -> Ticket.parse(name).stream())
                .sorted(Ticket.ORDER)
                .toList();
    }

    static LongStream floors(List<String> names) {
        return names.stream()
                .filter(name -> name.startsWith(FLOOR_PREFIX))
                .flatMapToLong(name -> Layout.number(name.substring(FLOOR_PREFIX.length())).stream());
    }

    /**
     * A writer's place in the queue.
     *
     * @param leaseMillis how long the others wait for it once it is first
     * @param hasChanges whether it has {@link TicketContent}, and is no bare marker
     */
    record Ticket(long number, long writer, long leaseMillis, boolean hasChanges) {
        static final Comparator<Ticket> ORDER =
                Comparator.comparingLong(Ticket::number).thenComparingLong(Ticket::writer);

        private static final Pattern NAME = Pattern.compile("turn-(\\d{1,18})-(\\d{1,18})-(\\d{1,9})(-changes)?");

        static Optional<Ticket> parse(String name) {
            Matcher parts = NAME.matcher(name);
            if (!parts.matches()) {
                return Optional.empty();
            }
            return Optional.of(new Ticket(
                    Long.parseLong(parts.group(1)),
                    Long.parseLong(parts.group(2)),
                    Long.parseLong(parts.group(3)),
                    parts.group(4) != null));
        }

        String name() {
            return "turn-" + number + "-" + writer + "-" + leaseMillis + (hasChanges ? "-changes" : "");
        }
    }
}
