package io.github.flinkworkday.connector.budget;

import io.github.flinkworkday.connector.budget.Turns.Member;
import io.github.flinkworkday.connector.budget.Turns.Turn;
import io.github.flinkworkday.connector.error.RequestFailure.Reason;

import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

class TurnsTest {
    private final Account account = new Account();
    private final Turns turns = new Turns(8, 25);
    private final List<Turn> waiting = new ArrayList<>();

    @Test
    void credentialsGoAloneUntilSilenceOrAnAnswerSpeaksForThem() {
        IntStream.range(0, 20).forEach(i -> ask(member("r" + i), true));
        assertThat(Stream.of(0, 1999, 2000, 3999, 4000).map(now -> begin(now).size()))
                .containsExactly(1, 0, 1, 0, 2);
        account.accept();
        assertThat(begin(4001)).hasSize(4);
    }

    @Test
    void aReportGoesBeforeTheXsdsWhileNothingHasProvedTheAccount() {
        ask(member("xsd"), false);
        Turn report = ask(member("report"), true);
        assertThat(begin(0)).containsExactly(report);
    }

    @Test
    void oneReportGetsHalfUntilItIsTheLast() {
        account.accept();
        Member greedy = member("greedy");
        IntStream.range(0, 10).forEach(i -> ask(greedy, true));
        assertThat(begin(0)).hasSize(4);
        IntStream.range(0, 24).forEach(i -> turns.reportEnded(member("r" + i)));
        assertThat(begin(0)).hasSize(4);
    }

    @Test
    void onlyTheReportThatMetMaintenanceAsksAgain() {
        account.accept();
        Member scout = member("scout");
        ask(scout, true);
        turns.end(begin(0).get(0), Reason.MAINTENANCE);
        Turn other = ask(member("other"), true);
        assertThat(begin(1_000_000)).isEmpty();

        Turn again = ask(scout, true);
        assertThat(begin(1_000_000)).containsExactly(again);
        assertThat(begin(1_000_000 + Turns.SILENCE_MILLIS))
                .as("once its report is running")
                .containsExactly(other);
    }

    @Test
    void a429SlowsAllReports() {
        account.accept();
        Member first = member("first");
        ask(first, true);
        turns.end(begin(0).get(0), Reason.THROTTLED);
        ask(first, true);
        turns.end(begin(0).get(0), null);
        IntStream.range(0, 20).forEach(i -> ask(member("r" + i), true));
        assertThat(begin(0)).hasSize(4);
    }

    @Test
    void leasesShareTheBudget() {
        account.accept();
        IntStream.range(0, 4)
                .forEach(
                        i -> {
                            Turn lease = new Turn(member("r" + i), true, 3, 1);
                            turns.await(lease);
                            waiting.add(lease);
                        });
        assertThat(begin(0)).extracting(Turn::size).containsExactly(3, 3, 2);
    }

    private Member member(String table) {
        return new Member(table, account);
    }

    private Turn ask(Member member, boolean forReport) {
        Turn turn = new Turn(member, forReport, 1, Turns.SILENCE_MILLIS);
        turns.await(turn);
        waiting.add(turn);
        return turn;
    }

    /** Those that can begin at this time. */
    private List<Turn> begin(long now) {
        List<Turn> begun = new ArrayList<>();
        while (waiting.removeIf(turn -> turns.begin(turn, now).isEmpty() && begun.add(turn))) {
            waiting.removeAll(begun);
        }
        return begun;
    }
}
