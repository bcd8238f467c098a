package io.github.flinkworkday.pipeline.testing;

import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.run.Outcome;

import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What a command left behind.
 *
 * @param messages its notices, warnings and errors, a line for each
 * @param failures the errors alone, without their tables' names
 * @param lines its results in words, as each command of {@link PipelineTestBase} describes them
 * @param outcomes the updates of a run
 */
public record Result(
        ExitStatus status,
        String messages,
        List<String> failures,
        List<String> lines,
        List<Outcome> outcomes) {

    public Result expect(ExitStatus expected) {
        assertThat(status).as("the status, after:%n%s%n%s", text(), messages).isEqualTo(expected);
        assertThat(messages).doesNotContain("\tat ");
        return this;
    }

    public String text() {
        return String.join("\n", lines);
    }

    /** Some facts of a run's first update, with spaces between them. */
    public String summary(Fact... facts) {
        return summaries(facts).get(0);
    }

    public List<String> summaries(Fact... facts) {
        return outcomes.stream().map(outcome -> Fact.summary(outcome, facts)).toList();
    }
}
