package dev.sarissa.internal.commit;

import static java.util.Objects.requireNonNull;

import dev.sarissa.SarissaException;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.object.ObjectKind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The changes that a commit ticket carries, for whoever has the turn to land with its own. */
record TicketContent(TableStorage storage, ChangeReader reader) {
    private static final Logger LOG = LoggerFactory.getLogger(TicketContent.class);
    private static final int BYTES_MAX = 1 << 20;

    /** Offers all changes of a group. If one cannot travel, the writer must commit for itself anyway, and this offers none. */
    @Nullable
    Encoder offer(List<PendingChange> group) {
        if (!group.stream().allMatch(PendingChange::isWorthOffering)) {
            return null;
        }
        List<Offer> offers = new ArrayList<>();
        Encoder out = new Encoder().number(group.size());
        for (PendingChange pending : group) {
            Encoder change = pending.change.encode(storage);
            if (change == null || out.length() + change.length() > BYTES_MAX) {
                return null;
            }
            Offer offer = pending.offer != null
                    ? pending.offer
                    : new Offer(
                            ObjectId.next(storage.environment(), ObjectId.NO_OWNER, 0),
                            requireNonNull(pending.absentFrom).version());
            offers.add(offer);
            out.id(offer.id()).number(offer.version()).text(pending.key.text()).text(pending.author);
            out.text(pending.change.operation().label()).nested(change);
        }
        for (int i = 0; i < group.size(); i++) {
            group.get(i).offer = offers.get(i);
        }
        return out;
    }

    /** Another writer's changes, drafted on a root. There are none if the ticket cannot be read: that writer then takes its own turn. */
    List<PendingChange> guests(String path, Root base) {
        try {
            List<PendingChange> guests = storage.objects()
                    .find(path, ObjectKind.TICKET, in -> in.list(() -> guest(in)))
                    .orElse(List.of());
            draft(guests, base);
            return guests;
        } catch (SarissaException e) {
            LOG.debug("Passed over the commit ticket {}.", path, e);
            return List.of();
        }
    }

    /**
     * Drafts those that have no draft yet, unless the root is older than their writer's. A publish would miss its job's later
     * fragments there, and finish the job.
     */
    void draft(List<PendingChange> guests, Root base) {
        guests.stream()
                .filter(guest ->
                        guest.absentFrom == null && requireNonNull(guest.offer).version() <= base.version())
                .forEach(guest -> guest.draftAhead(storage, base));
    }

    private PendingChange guest(Decoder in) {
        Offer offer = new Offer(in.id(), in.number());
        ChangeKey key = ChangeKey.of(in.text());
        String author = in.text();
        String label = in.text();
        Operation operation = Stream.of(Operation.values())
                .filter(known -> known.label().equals(label))
                .findFirst()
                .orElseThrow(() -> new MalformedException("its operation is unknown"));
        return PendingChange.guest(reader.read(operation, in.nested(), storage), key, author, offer);
    }
}
