package io.github.flinkworkday.connector.http;

import io.github.flinkworkday.connector.budget.RequestGate;
import io.github.flinkworkday.connector.budget.RequestGates;
import io.github.flinkworkday.connector.budget.RetryPolicy;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.util.Set;
import java.util.UUID;

/** A report, and all that it takes to ask for it. */
@Internal
public final class Endpoint implements Serializable {
    private static final long serialVersionUID = 1L;

    public final Address address;
    public final RetryPolicy retries;
    final SignIn signIn;
    final Transport transport;

    /**
     * The prompts that options set. A parameter of the pasted URL with such a name is never sent as
     * it is.
     */
    public final Set<String> ownPrompts;

    /** The name of its {@link RequestGate}, if it has one. */
    @Nullable final UUID gate;

    public Endpoint(
            Address address,
            SignIn signIn,
            Transport transport,
            RetryPolicy retries,
            Set<String> ownPrompts) {
        this(address, signIn, transport, retries, ownPrompts, null);
    }

    private Endpoint(
            Address address,
            SignIn signIn,
            Transport transport,
            RetryPolicy retries,
            Set<String> ownPrompts,
            @Nullable UUID gate) {
        this.address = address;
        this.signIn = signIn;
        this.transport = transport;
        this.retries = retries;
        this.ownPrompts = Set.copyOf(ownPrompts);
        this.gate = gate;
    }

    public Endpoint withOwnPrompts(Set<String> prompts) {
        return new Endpoint(address, signIn, transport, retries, prompts, gate);
    }

    /** How many requests its gate lets through at once. */
    public int mostAtOnce() {
        return RequestGates.find(gate).mostAtOnce();
    }

    /** The same report, with each request waiting at one of the {@link RequestGates}. */
    public Endpoint through(UUID gateName) {
        return new Endpoint(address, signIn, transport, retries, ownPrompts, gateName);
    }
}
