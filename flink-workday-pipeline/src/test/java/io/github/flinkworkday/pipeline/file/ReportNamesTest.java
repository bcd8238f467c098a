package io.github.flinkworkday.pipeline.file;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class ReportNamesTest {
    @ParameterizedTest
    @CsvSource({
        "Employee_ID, employee_id",
        "costCenterIDs, cost_center_ids",
        "XMLName, xml_name",
        "W2Wages, w2_wages",
        "Plan_401K, plan_401k",
        "Pay - Amount (%), pay_amount",
        "ÉtatCivil, état_civil",
        "_loaded_at, loaded_at",
        "社員番号, 社員番号",
        "%, unnamed"
    })
    void snakeCase(String name, String expected) {
        assertThat(ReportNames.snakeCase(name)).isEqualTo(expected);
    }
}
