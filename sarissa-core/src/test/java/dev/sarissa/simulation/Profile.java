package dev.sarissa.simulation;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The character of one history. Each leaves some actions out and favours others, which finds more than one even mix.
 *
 * @param deck the actions, each as often as its weight
 * @param pauseChance how likely a store call is to let other actors go first
 */
record Profile(
        Size size, int actors, int steps, List<Action> deck, double pauseChance, double faultChance, int skewMillis) {

    /** The scale of the table. The rare ones reach code that a small table cannot. */
    enum Size {
        SMALL(10, 4, 1),
        /** A small table with several times the steps. */
        LONG(10, 4, 1),
        /** A tiny table whose jobs keep beginning and ending beside cleanups, and whose definitions are often delayed. */
        CHURNING(2, 2, 1),
        /** Enough fragments for deep trees and for receipts to be folded. */
        WIDE(70, 1, 4),
        /** Enough rows in a fragment for bitmaps to be stored outside the tree. */
        TALL(700, 400, 1),
        /** Enough fragments in one change for it to reserve ids, rebase by difference and take turns. */
        LARGE(1100, 1, 30);

        final int rows;
        final int rowsPerFragment;

        /** How many times more store calls an action makes than on a small table. */
        final int pace;

        Size(int rows, int rowsPerFragment, int pace) {
            this.rows = rows;
            this.rowsPerFragment = rowsPerFragment;
            this.pace = pace;
        }

        /** Consecutive seeds hold each size in a fixed share. */
        static Size of(long seed) {
            if (seed % 2000 == 0) {
                return LARGE;
            }
            return switch (Math.floorMod(seed, 200)) {
                case 1 -> WIDE;
                case 2 -> TALL;
                default -> seed % 25 == 3 ? LONG : seed % 10 == 4 ? CHURNING : SMALL;
            };
        }
    }

    /** The same with jobs that leave definitions, and more steps, since staleness needs a column that is filled. */
    Profile withComputedColumns() {
        List<Action> computing =
                new ArrayList<>(List.of(Action.BACKFILL, Action.BACKFILL, Action.UPDATE, Action.RESTORE_COLUMNS));
        for (Action action : deck) {
            computing.add(
                    switch (action) {
                        case BEGIN, WORK, REFRESH, RETIRE, VIEW -> Action.BACKFILL;
                        case PUBLISH, ABORT -> Action.PUBLISH_BACKFILLS;
                        default -> action;
                    });
        }
        return new Profile(size, actors, steps + 2, computing, pauseChance, faultChance, skewMillis);
    }

    /** The same size with computed columns that are often dropped and restored, in enough steps to have a past. */
    Profile withRestoredColumns(Dice dice) {
        List<Action> restoring =
                new ArrayList<>(List.of(Action.APPEND, Action.MERGE, Action.UPDATE, Action.ALTER, Action.COMPACT));
        restoring.addAll(Collections.nCopies(3, Action.RESTORE_COLUMNS));
        restoring.addAll(Collections.nCopies(5, Action.BACKFILL));
        restoring.addAll(dice.some(
                List.of(Action.RESTORE, Action.CLEANUP, Action.PURGE, Action.DELETE, Action.ALTER, Action.CHANGES), 3));
        return new Profile(size, 2, steps + 10, restoring, pauseChance, faultChance, skewMillis);
    }

    /** The same with merges in place of the one-off jobs, so that they often race. */
    Profile withRacingMerges() {
        List<Action> merging = deck.stream()
                .map(action -> switch (action) {
                    case BEGIN, WORK, REFRESH, PUBLISH, ABORT, RETIRE, VIEW -> Action.MERGE;
                    default -> action;
                })
                .toList();
        return new Profile(size, actors, steps, merging, pauseChance, faultChance, skewMillis);
    }

    /** The same faults among so many writers that they mostly queue. */
    Profile withCrowd(Dice dice) {
        return new Profile(
                size, dice.between(5, 8), steps, List.of(), Math.max(0.04, pauseChance), faultChance, skewMillis);
    }

    static Profile draw(Size size, Dice dice) {
        if (size == Size.CHURNING) {
            List<Action> deck = List.of(Action.BEGIN, Action.RETIRE, Action.RETIRE, Action.CLEANUP);
            return new Profile(size, 4, 6, deck, 0.01, dice.pick(List.of(0.0, 0.002)), 0);
        }
        List<Action> deck = new ArrayList<>(List.of(Action.APPEND, Action.COMPACT, Action.WORK, Action.PUBLISH));
        for (Action action : Action.values()) {
            deck.addAll(Collections.nCopies(action.weight * dice.pick(List.of(0, 1, 1, 3)), action));
        }
        return new Profile(
                size,
                size == Size.LARGE ? 4 : dice.between(2, 4),
                size == Size.LONG ? dice.between(15, 25) : dice.between(4, 7),
                deck,
                dice.pick(List.of(0.01, 0.04, 0.1)) / size.pace,
                dice.pick(List.of(0.0, 0.004, 0.015)) / size.pace,
                dice.pick(List.of(0, 0, 30, 3000)));
    }
}
