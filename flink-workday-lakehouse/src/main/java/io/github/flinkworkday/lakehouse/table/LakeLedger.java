package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.destination.Ledger;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.lakehouse.format.LakeAddress;
import io.github.flinkworkday.lakehouse.format.Libraries;
import io.github.flinkworkday.lakehouse.format.Storage;
import io.github.flinkworkday.lakehouse.format.TableVersion;

import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

import org.apache.iceberg.exceptions.NotFoundException;

import javax.annotation.Nullable;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * A ledger as a lake table. A lake has no locks, so a claim is a small file beside it that says
 * until when it holds, and is renewed.
 */
final class LakeLedger implements Ledger {
    private static final Duration LEASE = Duration.ofSeconds(90);
    private static final Duration BETWEEN_RENEWALS = Duration.ofSeconds(20);

    private final LakeAddress address;
    private final TableName name;
    private final RowType columns;
    private final int version;
    private final Set<String> claims = new HashSet<>();
    private final ScheduledExecutorService renewer =
            Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("lake-claims"));
    private @Nullable LakeTable lake;

    LakeLedger(LakeAddress address, TableName name, RowType columns, int version) {
        this.address = address;
        this.name = name;
        this.columns = columns;
        this.version = version;
    }

    @Override
    public synchronized void replace(List<Scope> removed, List<Row> added) {
        Libraries.run(address, () -> commit(removed, added));
    }

    private void commit(List<Scope> removed, List<Row> added) throws Exception {
        LakeTable table = newest();
        boolean existed = table.version.exists();
        if (existed || !added.isEmpty()) {
            List<String> times =
                    columns.getFields().stream()
                            .filter(field -> field.getType().is(LogicalTypeFamily.TIMESTAMP))
                            .map(RowType.RowField::getName)
                            .toList();
            table.commit(Rewrite.Rules.inOrderOf(times), () -> replaceIn(table, removed, added));
        }
        if (!existed) {
            renewClaims();
        }
    }

    private boolean replaceIn(LakeTable table, List<Scope> removed, List<Row> added)
            throws IOException {
        StoredRows.part(table).addReached(removed, List.of(), null);
        try (Ledger inMirror = table.mirror.destination().ledger(name, columns, version)) {
            inMirror.replace(removed, added);
        }
        return true;
    }

    @Override
    public synchronized List<Row> newest(List<String> groups, String order) {
        return Libraries.call(
                address,
                () -> {
                    LakeTable table = newest();
                    StoredRows.whole(table).addAll();
                    try (Ledger inMirror =
                            table.mirror.destination().ledger(name, columns, version)) {
                        return inMirror.newest(groups, order);
                    }
                });
    }

    @Override
    public synchronized void claim(String claimed) {
        if (claims.isEmpty()) {
            renewer.scheduleWithFixedDelay(
                    this::renewClaims,
                    BETWEEN_RENEWALS.toSeconds(),
                    BETWEEN_RENEWALS.toSeconds(),
                    TimeUnit.SECONDS);
        }
        claims.add(claimed);
        Libraries.run(address, this::newest);
        renewClaims();
    }

    private synchronized void renewClaims() {
        for (String claimed : claims) {
            Libraries.tryTo(address, "show that this run is alive", () -> renew(claimed));
        }
    }

    private void renew(String claimed) throws IOException {
        Storage storage = storage().orElse(null);
        if (storage != null) {
            try (OutputStream out =
                    storage.io().newOutputFile(fileOf(storage, claimed)).createOrOverwrite()) {
                out.write(Instant.now().plus(LEASE).toString().getBytes(UTF_8));
            }
        }
    }

    private void end(String claimed) {
        storage().ifPresent(storage -> storage.io().deleteFile(fileOf(storage, claimed)));
    }

    @Override
    public synchronized boolean isClaimed(String claimed) {
        return Libraries.call(
                address,
                () -> {
                    if (!newest().version.exists()) {
                        return false;
                    }
                    Storage storage = storage().orElseThrow();
                    try (InputStream in =
                            storage.io().newInputFile(fileOf(storage, claimed)).newStream()) {
                        return Instant.parse(new String(in.readAllBytes(), UTF_8))
                                .isAfter(Instant.now());
                    } catch (NotFoundException | DateTimeException e) {
                        return false;
                    }
                });
    }

    @Override
    public synchronized void close() {
        renewer.shutdown();
        for (String claimed : claims) {
            Libraries.tryTo(address, "end a claim", () -> end(claimed));
        }
        claims.clear();
        if (lake != null) {
            Libraries.run(address, lake::close);
            lake = null;
        }
    }

    private Optional<Storage> storage() {
        return Optional.ofNullable(lake)
                .map(table -> table.version)
                .filter(TableVersion::exists)
                .map(TableVersion::storage);
    }

    private static String fileOf(Storage storage, String claimed) {
        return storage.claimsFolder() + UUID.nameUUIDFromBytes(claimed.getBytes(UTF_8));
    }

    private LakeTable newest() throws IOException {
        if (lake == null) {
            lake = LakeTable.open(address, name);
        } else {
            lake.refresh();
        }
        return lake;
    }
}
