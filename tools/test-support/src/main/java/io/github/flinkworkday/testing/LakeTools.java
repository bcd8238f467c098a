package io.github.flinkworkday.testing;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import static org.junit.jupiter.api.Assumptions.abort;

/**
 * The programs that {@code .ci/run} installs in the folder that {@code TEST_LAKE_TOOLS} names.
 * Without it the calling test is skipped.
 */
final class LakeTools {
    private LakeTools() {}

    /**
     * It sees nothing of this machine's own environment, and does not look for a cloud's metadata.
     */
    static ProcessBuilder process(String program, Path home, List<String> arguments) {
        String tools = System.getenv("TEST_LAKE_TOOLS");
        if (tools == null) {
            return abort(
                    "Set TEST_LAKE_TOOLS, as .ci/run does, to run the tests with SeaweedFS, PyIceberg and deltalake.");
        }
        ProcessBuilder process =
                new ProcessBuilder(
                                Stream.concat(
                                                Stream.of(Path.of(tools, program).toString()),
                                                arguments.stream())
                                        .toList())
                        .directory(home.toFile());
        process.environment().clear();
        process.environment()
                .putAll(
                        Map.of(
                                "HOME",
                                home.toString(),
                                "PYTHONUTF8",
                                "1",
                                "AWS_EC2_METADATA_DISABLED",
                                "true",
                                "AWS_REGION",
                                TestS3.REGION,
                                "AWS_ACCESS_KEY_ID",
                                TestS3.KEY,
                                "AWS_SECRET_ACCESS_KEY",
                                TestS3.SECRET));
        return process;
    }
}
