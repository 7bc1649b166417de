package dev.sarissa.simulation;

import java.util.function.Consumer;

/** What an actor can do in one step. */
enum Action {
    APPEND(4, actor -> new RowActions(actor).append(false)),
    OVERWRITE(1, actor -> new RowActions(actor).append(true)),
    DELETE(5, actor -> new RowActions(actor).delete()),
    UPDATE(7, actor -> new RowActions(actor).update()),
    REPLACE(2, actor -> new RowActions(actor).replaceColumn()),
    MERGE(3, actor -> new MergeActions(actor).merge()),
    BEGIN(4, actor -> new JobActions(actor).begin()),
    WORK(14, actor -> new JobActions(actor).work()),
    REFRESH(2, actor -> new JobActions(actor).refresh()),
    PUBLISH(7, actor -> new JobActions(actor).publish()),
    ABORT(1, actor -> new JobActions(actor).abort()),
    RETIRE(1, actor -> new JobActions(actor).retire()),
    VIEW(1, actor -> new JobActions(actor).view()),
    /** These two take the place of the job actions above, in a history with computed columns. */
    BACKFILL(0, actor -> new BackfillActions(actor).backfill()),
    PUBLISH_BACKFILLS(0, actor -> new BackfillActions(actor).publish()),
    COMPACT(9, actor -> new TableActions(actor).compact()),
    ALTER(2, actor -> new TableActions(actor).alter()),
    TAG(2, actor -> new TableActions(actor).tag()),
    RESTORE(1, actor -> new TableActions(actor).restore()),
    RESTORE_COLUMNS(2, actor -> new RestoreActions(actor).restore()),
    CLEANUP(4, actor -> new TableActions(actor).cleanup()),
    PURGE(1, actor -> new PurgeActions(actor).purge()),
    /** It has work only in a history with unchecked files, which adds it to the deck. */
    CHECKSUM(0, actor -> new TableActions(actor).checksum()),
    READ(2, actor -> new TableActions(actor).read()),
    CHANGES(2, actor -> new ChangesActions(actor).read()),
    TRANSLATE(1, actor -> new TableActions(actor).translate()),
    VERIFY(1, actor -> new TableActions(actor).verify());

    final int weight;

    @SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
    final Consumer<Actor> body;

    Action(int weight, Consumer<Actor> body) {
        this.weight = weight;
        this.body = body;
    }
}
