package io.github.flinkworkday.connector.report;

import org.apache.flink.annotation.Internal;

import java.io.Serializable;
import java.util.Set;

/** A report, and all that it takes to ask for it. */
@Internal
public final class Endpoint implements Serializable {
    private static final long serialVersionUID = 1L;

    public final ReportUrl url;
    public final RetryPolicy retries;
    final SignIn signIn;
    final Transport transport;

    /** Pasted parameters that are ours to set, and so never pass as they are. */
    public final Set<String> ownPrompts;

    public Endpoint(
            ReportUrl url,
            SignIn signIn,
            Transport transport,
            RetryPolicy retries,
            Set<String> ownPrompts) {
        this.url = url;
        this.signIn = signIn;
        this.transport = transport;
        this.retries = retries;
        this.ownPrompts = Set.copyOf(ownPrompts);
    }
}
