package io.github.flinkworkday.pipeline.testing;

import io.github.flinkworkday.pipeline.run.Outcome;
import io.github.flinkworkday.pipeline.state.Attempt;

import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/** What a test can ask of an update's outcome. */
public enum Fact {
    TABLE,
    UPDATE,
    RESULT,
    RANGE,
    REQUESTS,
    READ,
    INSERTED,
    UPDATED,
    DELETED,
    MARK_BEFORE,
    MARK_AFTER,
    SET_ASIDE,
    SUPERSEDED;

    static String summary(Outcome outcome, Fact... facts) {
        return Stream.of(facts).map(fact -> String.valueOf(fact.of(outcome))).collect(joining(" "));
    }

    private Object of(Outcome outcome) {
        Attempt attempt = outcome.attempt();
        return switch (this) {
            case TABLE -> outcome.table().name();
            case UPDATE -> attempt.update();
            case RESULT -> attempt.result();
            case RANGE -> attempt.range();
            case REQUESTS -> attempt.requests();
            case READ -> attempt.rows().read();
            case INSERTED -> attempt.rows().inserted();
            case UPDATED -> attempt.rows().updated();
            case DELETED -> attempt.rows().deleted();
            case MARK_BEFORE -> attempt.markBefore();
            case MARK_AFTER -> attempt.markAfter();
            case SET_ASIDE -> outcome.setAside();
            case SUPERSEDED -> outcome.superseded();
        };
    }
}
