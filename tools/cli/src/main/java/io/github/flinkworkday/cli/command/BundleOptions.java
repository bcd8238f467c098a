package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.pipeline.error.ExplainedException;

import picocli.CommandLine.Option;

import javax.annotation.Nullable;

import java.util.LinkedHashMap;
import java.util.Map;

/** {@code --var} and {@code --target}, for commands that read a pipeline file. */
final class BundleOptions {
    @Option(
            names = "--var",
            paramLabel = "NAME=VALUE",
            description = "Set a variable of the file, or several as a=1,b=2. May be repeated.")
    private Map<String, String> variables = new LinkedHashMap<>();

    @Option(
            names = {"-t", "--target"},
            paramLabel = "NAME",
            description = "Choose one of the file's targets. Default: DATABRICKS_BUNDLE_TARGET.")
    @Nullable
    private String target;

    @Nullable
    String target() {
        return target;
    }

    /** A comma belongs to the value unless another assignment follows it. */
    Map<String, String> variables() {
        Map<String, String> all = new LinkedHashMap<>();
        variables.forEach(
                (name, value) -> {
                    for (String assignment :
                            (name + "=" + value)
                                    .split(",(?=([A-Za-z_]|workspace\\.[\\w.]+)[\\w-]*=)")) {
                        String[] sides = assignment.split("=", 2);
                        if (sides.length < 2) {
                            throw ExplainedException.wrongInput(
                                    "--var takes NAME=VALUE, and " + assignment + " has no value.");
                        }
                        all.put(sides[0], sides[1]);
                    }
                });
        return all;
    }
}
