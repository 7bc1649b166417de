package dev.sarissa.simulation;

import java.util.List;

/**
 * A function in the model. It has few values, so that a new input often gives the old result, and it fails on some rows.
 *
 * @param meaning tells it from every other, whatever it is described as
 */
record ModelFunction(long meaning) {
    /** A description that no other has had. */
    String describe(long serial) {
        return "f" + meaning + "#" + serial;
    }

    static boolean isOne(String description) {
        return description.matches("f\\d+#\\d+");
    }

    static ModelFunction of(String description) {
        return new ModelFunction(Long.parseLong(description.substring(1, description.indexOf('#'))));
    }

    private Dice dice(List<Long> inputs) {
        return new Dice(31 * meaning + inputs.hashCode());
    }

    boolean failsOn(List<Long> inputs) {
        return dice(inputs).chance(0.08);
    }

    Long apply(List<Long> inputs) {
        long value = Math.floorMod(dice(inputs).bits(), 4);
        return value == 0 ? null : value;
    }
}
