package dev.sarissa.internal.write;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.model.WrittenCells;
import dev.sarissa.internal.metadata.model.WrittenFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.roaringbitmap.RoaringBitmap;

/**
 * Assigns columns in some rows, as sparse patches.
 *
 * @param inputs the columns that chose the rows or fed the new values
 */
public record Update(ReadVersions readVersions, long startMillis, List<Column> inputs, List<Column> outputs, List<WrittenCells> parts)
        implements Change {
    private record Arrival(WrittenFile file, Placement placement) {}

    @Override
    public Operation operation() {
        return Operation.UPDATE;
    }

    @Override
    public String detail() {
        return outputs.stream().map(Column::name).collect(Collectors.joining(", "));
    }

    @Override
    public Effect applyTo(Draft draft) {
        readVersions.check(draft.header(), operation(), startMillis);
        Set<Column> used = new LinkedHashSet<>(inputs);
        used.addAll(outputs);
        RowFollower follower = new RowFollower(draft, operation(), readVersions, used);
        Map<Integer, Long> stamps = new HashMap<>();
        SortedMap<Long, List<Arrival>> moved = new TreeMap<>();
        Effect effect = Effect.NONE;
        for (WrittenCells part : parts) {
            RoaringBitmap fileRows = RoaringBitmap.bitmapOfRange(
                    part.firstFileRow(),
                    (long) part.firstFileRow() + part.rows().count());
            for (Placement now : follower.follow(
                    new Placement(part.fragmentId(), draft.storage().load(part.rows()), fileRows))) {
                Arrival arrival = new Arrival(part.file(), now);
                if (now.fragmentId() == part.fragmentId()) {
                    effect = effect.plus(patch(draft, stamps, now.fragmentId(), List.of(arrival)));
                } else {
                    moved.computeIfAbsent(now.fragmentId(), id -> new ArrayList<>())
                            .add(arrival);
                }
            }
        }
        for (Map.Entry<Long, List<Arrival>> entry : moved.entrySet()) {
            effect = effect.plus(patch(draft, stamps, entry.getKey(), entry.getValue()));
        }
        return effect;
    }

    private Effect patch(Draft draft, Map<Integer, Long> stamps, long fragmentId, List<Arrival> arrivals) {
        Fragment fragment = requireNonNull(draft.fragment(fragmentId));
        List<Values> values = arrivals.stream()
                .map(arrival -> arrival.placement().toValues(arrival.file().column(0), draft::store))
                .toList();
        for (int position = 0; position < outputs.size(); position++) {
            int fieldId = outputs.get(position).id();
            long stamp = stamps.computeIfAbsent(fieldId, draft::newStamp);
            List<Patch> patches = new ArrayList<>(arrivals.size());
            for (int i = 0; i < arrivals.size(); i++) {
                FileColumn column = arrivals.get(i).file().column(position);
                patches.add(Patch.update(
                        stamp,
                        new Values(
                                column, values.get(i).fileRows(), values.get(i).rows())));
            }
            Patches.add(draft, fieldId, fragmentId, fragment, patches);
        }
        return new Effect(values.stream().mapToLong(part -> part.rows().count()).sum(), 1);
    }
}
