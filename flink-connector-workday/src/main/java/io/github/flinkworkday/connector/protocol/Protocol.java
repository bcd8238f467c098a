package io.github.flinkworkday.connector.protocol;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.http.Address;
import io.github.flinkworkday.connector.http.Endpoint;
import io.github.flinkworkday.connector.row.IdColumns;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A way to ask Workday for rows, bound to one source's address. It travels in a job, and holds no
 * connection.
 */
@Internal
public interface Protocol extends Serializable {
    /** The caller closes it. */
    Connection connect(Endpoint endpoint);

    /** The values that came with the address, by their names. */
    Map<String, String> pasted();

    /** Whether a pasted value of this name is a prompt, which a schema would list. */
    boolean isPrompt(String name);

    /**
     * What tells this source from others at its address, without showing a value. Stored identities
     * hold it, so it must not change.
     */
    Map<String, String> fingerprints();

    /** The tenant's name, if the address shows it. */
    Optional<String> tenantName();

    /**
     * The part of an {@link Address#hostAndPath}, of this or an earlier source of any protocol,
     * that names its tenant.
     */
    default String tenantIn(String hostAndPath) {
        return hostAndPath.replaceFirst(
                "(?s)([^/]*)(?:.*?/(?:(?:custom|system)report2|wql/v\\d+)(/[^/]+))?.*", "$1$2");
    }

    /** The tenant's token endpoint, if the address shows it. */
    Optional<String> tokenUrl();

    /** Whether an instance comes with its ids. */
    boolean carriesIds();

    /** Refuses prompts that the protocol can't send. */
    void requireSendable(Set<String> prompts);

    /** Refuses columns that the protocol can't fill. */
    void requireCarried(RowType columns, IdColumns ids);

    /** Nothing for a report. */
    default Optional<Query> query() {
        return Optional.empty();
    }

    /** An error of the code that all protocols share, with a way out that this one has. */
    default WorkdayException withOwnRemedy(WorkdayException error) {
        return error;
    }
}
