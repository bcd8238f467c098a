package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.destination.Archive;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Staged;
import io.github.flinkworkday.incremental.mirror.Mirror;
import io.github.flinkworkday.incremental.mirror.MirroredArchive;

import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

import static java.util.Objects.requireNonNull;

/**
 * The lake table that takes removed rows. It gets them before their own table loses them, and loses
 * them after that has them back, so that a crash leaves a row in both and never in neither.
 */
final class LakeArchive implements AutoCloseable {
    private static final Rewrite.Rules RULES = Rewrite.Rules.inOrderOf(List.of(Archive.REMOVED_AT));

    private final LakeTable owner;
    private final Merge merge;
    private final Archive archive;
    private @Nullable LakeTable opened;
    private @Nullable MirroredArchive commit;

    LakeArchive(LakeTable owner, Merge merge, Archive archive) {
        this.owner = owner;
        this.merge = merge;
        this.archive = archive;
    }

    /** Makes a commit to the owner's mirror, and stores the rows that it removed. */
    CommitResult around(Staged rows, Callable<CommitResult> toMirror) throws Exception {
        MirroredArchive.clear(owner.mirror, archive);
        CommitResult result = toMirror.call();
        MirroredArchive made = new MirroredArchive(owner.mirror, rows, merge);
        commit = made;
        Optional<RowType> removed = made.typeOfRemoved();
        boolean alters = merge.isFullRefresh() || !merge.renames.isEmpty();
        if (removed.isPresent() || (alters && exists(made))) {
            edit(
                    () ->
                            alters || LakeWriter.reshapes(table(), removed.orElseThrow(), merge)
                                    ? StoredRows.whole(table())
                                    : StoredRows.part(table()),
                    made::addRemovedTo);
        }
        return result;
    }

    /**
     * Once the owner has published that commit, takes out the rows that are back or have expired.
     */
    void tidy(CommitResult result) throws Exception {
        MirroredArchive made = requireNonNull(commit);
        if ((result.rows().inserted() > 0 || archive.keptFor != null) && exists(made)) {
            edit(() -> StoredRows.part(table()), made::takeReturnedFrom);
        }
    }

    private void edit(Callable<StoredRows> mirrored, Consumer<Mirror> change) throws Exception {
        table().commit(
                        RULES,
                        () -> {
                            mirrored.call().addAll();
                            change.accept(table().mirror);
                            return true;
                        });
    }

    private boolean exists(MirroredArchive made) throws IOException {
        if (!table().version.exists()) {
            return false;
        }
        StoredRows.part(table());
        return made.isIn(table().mirror);
    }

    private LakeTable table() throws IOException {
        if (opened == null) {
            opened = LakeTable.open(owner.address, archive.name);
        }
        return opened;
    }

    @Override
    public void close() throws IOException {
        if (opened != null) {
            opened.close();
        }
    }
}
