package io.github.flinkworkday.connector.upsert;

import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.CoordinatorStore;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.runtime.operators.coordination.OperatorEventDispatcher;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;

import javax.annotation.Nullable;

import java.util.concurrent.CompletableFuture;

/**
 * Passes the keyed step's events on to the enumerator, by the way that Flink's dynamic filtering
 * takes. It has no state: a failover may lose an event, so each must be one that only saves time.
 */
final class EnumeratorRelay implements OperatorCoordinator {
    private final CoordinatorStore store;
    private final String source;

    private EnumeratorRelay(CoordinatorStore store, String source) {
        this.store = store;
        this.source = source;
    }

    @Override
    public void handleEventFromOperator(int subtask, int attempt, OperatorEvent event)
            throws Exception {
        Object listener = store.get(source);
        if (listener != null) {
            ((OperatorCoordinator) listener).handleEventFromOperator(0, 0, event);
        }
    }

    @Override
    public void checkpointCoordinator(long checkpointId, CompletableFuture<byte[]> state) {
        state.complete(new byte[0]);
    }

    @Override
    public void start() {}

    @Override
    public void close() {}

    @Override
    public void notifyCheckpointComplete(long checkpointId) {}

    @Override
    public void resetToCheckpoint(long checkpointId, @Nullable byte[] state) {}

    @Override
    public void subtaskReset(int subtask, long checkpointId) {}

    @Override
    public void executionAttemptFailed(int subtask, int attempt, @Nullable Throwable reason) {}

    @Override
    public void executionAttemptReady(int subtask, int attempt, SubtaskGateway gateway) {}

    /** Makes the keyed step with a relay to the source that listens under this name. */
    static final class Factory extends SimpleOperatorFactory<byte[]>
            implements OneInputStreamOperatorFactory<byte[], byte[]>,
                    CoordinatedOperatorFactory<byte[]> {
        private static final long serialVersionUID = 1L;

        private final String source;

        Factory(UpsertOperator step, String source) {
            super(step);
            this.source = source;
        }

        @Override
        @SuppressWarnings("TypeParameterUnusedInFormals")
        public <T extends StreamOperator<byte[]>> T createStreamOperator(
                StreamOperatorParameters<byte[]> parameters) {
            OperatorID id = parameters.getStreamConfig().getOperatorID();
            OperatorEventDispatcher events = parameters.getOperatorEventDispatcher();
            // Flink settles a coordinator's checkpoints only with operators that have a handler.
            events.registerEventHandler(id, none -> {});
            ((UpsertOperator) getOperator()).connectTo(events.getOperatorEventGateway(id));
            return super.createStreamOperator(parameters);
        }

        @Override
        public OperatorCoordinator.Provider getCoordinatorProvider(String name, OperatorID id) {
            return new RelayProvider(id, source);
        }
    }

    private static final class RelayProvider implements OperatorCoordinator.Provider {
        private static final long serialVersionUID = 1L;

        private final OperatorID id;
        private final String source;

        RelayProvider(OperatorID id, String source) {
            this.id = id;
            this.source = source;
        }

        @Override
        public OperatorID getOperatorId() {
            return id;
        }

        @Override
        public OperatorCoordinator create(Context context) {
            return new EnumeratorRelay(context.getCoordinatorStore(), source);
        }
    }
}
