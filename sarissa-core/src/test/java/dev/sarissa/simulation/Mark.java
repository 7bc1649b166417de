package dev.sarissa.simulation;

/**
 * What the model knows of a computed cell, apart from its inputs and its filter.
 *
 * @param vouched whether someone has said that the value is right, so that it need not be the function's
 * @param corrected whether a user wrote it
 */
record Mark(boolean hasValue, boolean stale, boolean failed, boolean vouched, boolean corrected) {
    static final Mark MISSING = new Mark(false, false, false, false, false);
    static final Mark COMPUTED = new Mark(true, false, false, false, false);
    static final Mark ADOPTED = new Mark(true, false, false, true, false);
    static final Mark CORRECTED = new Mark(true, false, false, true, true);
    static final Mark STALE = new Mark(true, true, false, false, false);

    boolean needsValue() {
        return !hasValue || stale;
    }

    Mark afterInputChange() {
        return hasValue ? STALE : MISSING;
    }

    Mark afterNewFunction() {
        return corrected ? CORRECTED : afterInputChange();
    }

    Mark afterFailure() {
        return new Mark(hasValue, stale, true, vouched, corrected);
    }

    Mark vouchedFor() {
        return new Mark(hasValue, stale, failed, true, corrected);
    }
}
