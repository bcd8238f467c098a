package io.github.flinkworkday.pipeline.nights;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

/** The model objects to each way in which a table can be wrong. */
class ModelTest {
    private static final LocalDate FIRST_NIGHT = LocalDate.of(2026, 3, 10);
    private static final Line OLDEST = line(1, 300);
    private static final Line OLD = line(2, 200);
    private static final Line RECENT = line(3, 2);

    private final Model model = new Model(Kind.KEYED);

    @BeforeEach
    void load() {
        model.shows(FIRST_NIGHT, List.of(OLDEST, OLD, RECENT), List.of());
        assertThat(faults(List.of(OLDEST, OLD, RECENT), List.of())).isEmpty();
    }

    @Test
    void aDeletedRowMayStayFor35DaysAndNoLonger() {
        show(35, OLDEST, RECENT);
        assertThat(faults(List.of(OLDEST, OLD, RECENT), List.of())).isEmpty();
        show(36, OLDEST, RECENT);
        assertThat(faults(List.of(OLDEST, OLD, RECENT), List.of()))
                .singleElement()
                .asString()
                .contains("last shown");
    }

    @Test
    void aRecentRowMustBeThereOnce() {
        show(1, OLDEST, OLD, RECENT);
        assertThat(faults(List.of(OLDEST, OLD), List.of(RECENT)))
                .singleElement()
                .asString()
                .contains("not stored once");
        assertThat(faults(List.of(OLDEST, OLD, RECENT, RECENT), List.of())).hasSize(1);
    }

    @Test
    void anEditOfTheFileAllowsNoLag() {
        model.editReaches(FIRST_NIGHT.plusDays(1), LocalDate.MAX);
        show(1, OLDEST, RECENT);
        assertThat(faults(List.of(OLDEST, OLD, RECENT), List.of())).hasSize(1);
    }

    @Test
    void aDeletedRowMustBeKeptSomewhere() {
        show(1, OLDEST, RECENT);
        assertThat(faults(List.of(OLDEST, RECENT), List.of(OLD))).isEmpty();
        assertThat(faults(List.of(OLDEST, RECENT), List.of()))
                .singleElement()
                .asString()
                .endsWith("is lost");
    }

    @Test
    void aPurgedRowMustStayAndAnErasedOneMustGo() {
        model.purgesBefore(OLD.day());
        model.erases(RECENT.person());
        show(1, OLD, RECENT);
        assertThat(faults(List.of(OLD), List.of(OLDEST, RECENT)))
                .containsExactly(RECENT + " was erased", OLDEST + " was purged, and is to stay");
    }

    private void show(int night, Line... lines) {
        model.shows(FIRST_NIGHT.plusDays(night), List.of(lines), List.of());
    }

    private List<String> faults(List<Line> live, List<Line> away) {
        List<String> faults = new ArrayList<>(model.lostOrRevived(new Model.Stored(live, away)));
        faults.addAll(model.late());
        return faults;
    }

    private static Line line(int number, int age) {
        return new Line(number, FIRST_NIGHT.minusDays(age), 100, null);
    }
}
