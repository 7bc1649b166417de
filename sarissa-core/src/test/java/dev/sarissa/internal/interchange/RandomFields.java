package dev.sarissa.internal.interchange;

import static dev.sarissa.testing.SampleFields.fixedList;
import static dev.sarissa.testing.SampleFields.named;

import dev.sarissa.internal.file.lance.PhysicalColumns;
import dev.sarissa.testing.SampleFields;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Seeded columns of nested types that Lance's dataset layer can write. */
final class RandomFields {
    private static final List<Field> SCALARS = SampleFields.scalars().stream()
            .filter(field -> PhysicalColumns.stored(field).getType().equals(field.getType()))
            .filter(field -> !field.getType().equals(new ArrowType.FixedSizeBinary(300)))
            .toList();

    private final Random random;
    private int names;

    RandomFields(Random random) {
        this.random = random;
    }

    List<Field> columns(int count) {
        return Stream.generate(() -> named(name(), field(2))).limit(count).toList();
    }

    String name() {
        return List.of("c", "Col ", "\u5217-").get(random.nextInt(3)) + names++;
    }

    private Field field(int depth) {
        return switch (depth == 0 ? 0 : random.nextInt(7)) {
            case 1 -> SampleFields.list(field(depth - 1));
            case 2 -> SampleFields.largeList(field(depth - 1));
            case 3, 4 ->
                SampleFields.struct(Stream.generate(() -> field(depth - 1))
                        .limit(random.nextInt(1, 4))
                        .toArray(Field[]::new));
            case 5 -> fixedList(SampleFields.of(SampleFields.FLOAT), random.nextInt(1, 9));
            default -> SCALARS.get(random.nextInt(SCALARS.size()));
        };
    }
}
