package io.github.flinkworkday.pipeline.file;

import io.github.flinkworkday.pipeline.error.Wording;

import javax.annotation.Nullable;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

import static java.util.Objects.requireNonNull;

/** Puts a bundle together as Databricks does: included files, then the target, then variables. */
final class Bundle {
    private static final int MOST_FILES = 1000;
    private static final List<String> OVERRIDDEN_BY_TARGET =
            List.of("resources", "bundle", "connections", "warehouses", "presets", "workspace");

    private final Path file;
    private final String name;
    private final Path folder;
    private final Set<String> passedOver;
    private final Map<String, Place> pipelines = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    Bundle(Path file, String name, Set<String> passedOver) {
        this.file = file;
        this.name = name;
        this.folder = requireNonNull(file.getParent());
        this.passedOver = passedOver;
    }

    /** {@code target} is the chosen one as it was written, which {@code whole} has taken in. */
    record Assembled(Section whole, Section target) {}

    Assembled assemble(
            @Nullable String wantedTarget,
            Map<String, String> given,
            Map<String, String> environment) {
        Section top = readFile(file, name);
        Yaml merged = top.yaml();
        notePipelines(top);
        for (Path included : includedFiles(top.get("include"))) {
            String includedName =
                    Path.of(name).resolveSibling(folder.relativize(included)).toString();
            Section part = readFile(included, includedName);
            if (part.get("include").isPresent()) {
                throw part.get("include").error("Only the bundle's main file may include others.");
            }
            notePipelines(part);
            merged = Yaml.merge(merged, part.yaml());
        }
        Section whole = literal(merged);
        Section targets = whole.get("targets").or(whole.get("environments"));
        boolean askEnvironment = wantedTarget == null && targets.isPresent();
        Section target =
                chooseTarget(targets, askEnvironment ? targetIn(environment) : wantedTarget);
        Map<String, String> workspace = new HashMap<>(given);
        workspace.keySet().removeIf(path -> !path.startsWith("workspace."));
        Map<String, String> assigned = new LinkedHashMap<>(given);
        assigned.keySet().removeAll(workspace.keySet());
        Map<String, Yaml> variables =
                variables(whole.get("variables"), target, assigned, environment);
        for (String key : OVERRIDDEN_BY_TARGET) {
            Section override = target.get(key);
            if (override.isPresent()) {
                Yaml.Field field = new Yaml.Field(override.place(), override.yaml());
                merged =
                        Yaml.merge(
                                merged, new Yaml.Mapping(field.place(), Map.of(key, field), null));
            }
        }
        NamePrefix prefix = new NamePrefix(literal(merged), target);
        Substitutions substitutions =
                new Substitutions(merged, variables, workspace, target.name(), prefix);
        return new Assembled(
                new Section("the file", top.place(), merged, substitutions::apply), target);
    }

    private Section readFile(Path path, String pathName) {
        Yaml yaml = YamlReader.read(pathName, TextFiles.read(path, pathName));
        if (yaml instanceof Yaml.Scalar || yaml instanceof Yaml.Sequence) {
            throw yaml.place()
                    .error(
                            "This is not a pipeline file: it should have a top-level key resources.");
        }
        return literal(yaml).expect(Keys.FILE, passedOver);
    }

    /**
     * Merging two of one name would give the first one's reports the other's schema and account.
     */
    private void notePipelines(Section part) {
        Section defined = part.get("resources").get("pipelines");
        if (!defined.isMapping()) {
            return;
        }
        for (Section pipeline : defined.members()) {
            Place earlier = pipelines.put(pipeline.name(), pipeline.place());
            if (earlier != null) {
                throw pipeline.error(
                        "The pipeline %s is already defined in %s. Rename one of the two.",
                        pipeline.name(), earlier);
            }
        }
    }

    private static Section literal(Yaml yaml) {
        return new Section(
                "the file", new Place(yaml.place().file(), 0), yaml, UnaryOperator.identity());
    }

    private Set<Path> includedFiles(Section include) {
        Set<Path> files = new LinkedHashSet<>();
        for (Section item : include.items()) {
            String pattern = item.word().replace('\\', '/');
            List<Path> matches = List.of(pattern.startsWith("/") ? folder.getRoot() : folder);
            for (String step : pattern.split("/")) {
                matches =
                        matches.stream()
                                .flatMap(parent -> children(parent, step, item.place()))
                                .toList();
            }
            if (!isGlob(pattern) && matches.stream().noneMatch(Files::isRegularFile)) {
                String hint = matches.isEmpty() ? "" : " For those in a folder, add /*.yml.";
                throw item.error("There is no file %s to include.%s", pattern, hint);
            }
            matches.stream().map(Path::normalize).filter(Files::isRegularFile).forEach(files::add);
            if (files.size() > MOST_FILES) {
                throw item.error("This includes more than the limit of 1,000 files.");
            }
        }
        files.remove(file);
        return files;
    }

    private static Stream<Path> children(Path parent, String step, Place place) {
        if (!isGlob(step) || !Files.isDirectory(parent)) {
            return Stream.of(parent.resolve(step)).filter(Files::exists);
        }
        try (DirectoryStream<Path> children = Files.newDirectoryStream(parent, step)) {
            return StreamSupport.stream(children.spliterator(), false).sorted().toList().stream();
        } catch (IOException | PatternSyntaxException e) {
            throw place.error("Can't look for %s in %s: %s", step, parent, e.getMessage());
        }
    }

    private static boolean isGlob(String pattern) {
        return pattern.matches(".*[*?\\[{].*");
    }

    /**
     * Databricks reads the target from either of two environment variables, of which the second is
     * the older.
     */
    @Nullable
    private static String targetIn(Map<String, String> environment) {
        return Stream.of("DATABRICKS_BUNDLE_TARGET", "DATABRICKS_BUNDLE_ENV")
                .map(variable -> environment.getOrDefault(variable, "").strip())
                .filter(target -> !target.isEmpty())
                .findFirst()
                .orElse(null);
    }

    private Section chooseTarget(Section targets, @Nullable String wanted) {
        List<Section> all = targets.members();
        all.forEach(target -> target.expect(Keys.TARGET, new HashSet<>()));
        List<String> names = targets.memberNames();
        if (wanted != null) {
            Optional<Section> named = targets.member(wanted);
            if (named.isEmpty()) {
                throw targets.error(
                        "There is no target %s.%s", wanted, Wording.hint(wanted, names));
            }
            return named.get().expect(Keys.TARGET, passedOver);
        } else if (all.isEmpty()) {
            Yaml nothing = new Yaml.Empty(targets.place());
            return new Section("default", targets.place(), nothing, UnaryOperator.identity());
        }
        List<Section> chosen =
                all.size() == 1 ? all : all.stream().filter(Bundle::isDefault).toList();
        if (chosen.size() != 1) {
            throw targets.error(
                    "Choose one of %s with --target, or give exactly one of them default: true.",
                    String.join(", ", names));
        }
        return chosen.get(0).expect(Keys.TARGET, passedOver);
    }

    private static boolean isDefault(Section target) {
        return target.get("default").optionalBoolean().orElse(false);
    }

    /** Later sources win: the default, the target, the overrides file, the environment, --var. */
    private Map<String, Yaml> variables(
            Section declared,
            Section target,
            Map<String, String> given,
            Map<String, String> environment) {
        Map<String, Yaml> values = new LinkedHashMap<>();
        for (Section variable : declared.members()) {
            values.put(variable.name(), variable.isMapping() ? valueOf(variable) : variable.yaml());
        }
        for (Section variable : target.get("variables").members()) {
            Yaml value = isDeclaration(variable) ? valueOf(variable) : variable.yaml();
            assign(values, variable.name(), value, variable.place());
        }
        Path overrides =
                folder.resolve(".databricks/bundle")
                        .resolve(target.name())
                        .resolve("variable-overrides.json");
        if (Files.exists(overrides)) {
            String overridesName = folder.relativize(overrides).toString();
            Yaml saved = YamlReader.read(overridesName, TextFiles.read(overrides, overridesName));
            for (Section variable : literal(saved).members()) {
                assign(values, variable.name(), variable.yaml(), variable.place());
            }
        }
        values.replaceAll(
                (variable, value) -> {
                    String key = "BUNDLE_VAR_" + variable;
                    return environment.containsKey(key)
                            ? fromOutside(new Place(key, 0), environment.get(key))
                            : value;
                });
        Place option = new Place("--var", 0);
        // A file cut out of a larger bundle declares none of the variables that it uses.
        if (values.isEmpty()) {
            given.keySet().forEach(variable -> values.put(variable, new Yaml.Empty(option)));
        }
        given.forEach(
                (variable, value) -> assign(values, variable, fromOutside(option, value), option));
        return values;
    }

    /** Java has already replaced the bytes that it could not decode. */
    private static Yaml fromOutside(Place place, String value) {
        if (value.indexOf('\uFFFD') >= 0) {
            throw place.error(
                    "The value is not valid text in this locale. Pass it as UTF-8, with LC_ALL=C.UTF-8.");
        }
        return new Yaml.Scalar(place, value);
    }

    /** Whether a target gives a variable with keys such as default, and not as its bare value. */
    private static boolean isDeclaration(Section variable) {
        return variable.isMapping()
                && variable.memberNames().stream()
                        .map(Yaml::canonical)
                        .allMatch(Keys.VARIABLE::reads);
    }

    private Yaml valueOf(Section variable) {
        variable.expect(Keys.VARIABLE, passedOver);
        return variable.get("value").or(variable.get("default")).yaml();
    }

    private static void assign(Map<String, Yaml> values, String variable, Yaml value, Place place) {
        if (values.replace(Substitutions.nameAmong(values.keySet(), variable), value) == null) {
            throw place.error(
                    "The variable %s is not declared.%s",
                    variable, Wording.hint(variable, values.keySet()));
        }
    }
}
