package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.destination.Archive;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.Staged;
import io.github.flinkworkday.incremental.mirror.Mirror;
import io.github.flinkworkday.incremental.mirror.MirroredArchive;

import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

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
        if (made.typeOfRemoved().isPresent() || (altersColumns() && exists(made))) {
            table().commit(RULES, () -> add(made));
        }
        return result;
    }

    /**
     * Once the owner has published that commit, takes out the rows that are back or have expired.
     */
    void tidy(CommitResult result) throws Exception {
        MirroredArchive made = requireNonNull(commit);
        if ((result.rows().inserted() > 0 || archive.keptFor != null) && exists(made)) {
            table().commit(RULES, () -> takeOut(made));
        }
    }

    private boolean altersColumns() {
        return merge.isFullRefresh() || !merge.renames.isEmpty();
    }

    private boolean add(MirroredArchive made) throws IOException {
        Mirror mirror = table().mirror;
        RowType removed = made.typeOfRemoved().orElse(null);
        boolean rewrites =
                removed == null || altersColumns() || LakeWriter.reshapes(table(), removed, merge);
        StoredRows stored = rewrites ? StoredRows.whole(table()) : StoredRows.part(table());
        if (rewrites) {
            stored.addAll();
            made.follow(mirror);
        }
        if (removed != null) {
            try (Staged rows = made.removedIn(mirror)) {
                if (!rewrites) {
                    stored.addReached(List.of(), merge.key(), rows);
                }
                made.add(rows, mirror);
            }
        }
        return true;
    }

    private boolean takeOut(MirroredArchive made) throws IOException {
        Mirror mirror = table().mirror;
        StoredRows stored = StoredRows.part(table());
        List<Scope> scopes = new ArrayList<>(made.expired().stream().toList());
        if (merge.key().isEmpty()) {
            scopes.add(requireNonNullElse(merge.removal.complete, Scope.ALL));
        }
        try (Staged written = made.writtenIn(mirror)) {
            // The archive may have the key under an earlier type, which can't be looked for.
            boolean isRetyped = LakeWriter.reshapes(table(), made.typeOfTable(), merge);
            stored.addReached(isRetyped ? List.of(Scope.ALL) : scopes, merge.key(), written);
            made.takeOut(written, mirror);
        }
        return true;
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
