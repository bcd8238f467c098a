package io.github.flinkworkday.e2e;

import io.github.flinkworkday.e2e.support.Build;
import io.github.flinkworkday.testing.Docs;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

/** What is in each library's jars. Every test on a cluster runs them beside an older Jackson. */
@ParameterizedClass
@CsvSource({Build.CONNECTOR + ", connector", Build.INCREMENTAL + ", incremental"})
class PackagingITCase {
    private static final String FACTORIES =
            "META-INF/services/org.apache.flink.table.factories.Factory";

    private final String library;
    private final String ownPackage;
    private final Map<String, String> sqlJar;

    PackagingITCase(String library, String name) throws IOException {
        this.library = library;
        this.ownPackage = "io/github/flinkworkday/" + name + "/";
        this.sqlJar = entries(Build.jar(library, "sql"));
    }

    @Test
    void sqlJarClaimsNoNameOutsideItsPackage() {
        assertThat(sqlJar.keySet())
                .filteredOn(name -> !name.startsWith(ownPackage))
                .allMatch(name -> name.startsWith("META-INF/") && !name.endsWith(".class"));
    }

    @Test
    void sqlJarRefersToNoLibraryByItsOriginalName() {
        Pattern original =
                Pattern.compile(
                        "(?<![/\\w])L?(com/(fasterxml|ctc|dynatrace)|de/siegmar|org/apache/commons/(io|text|lang3)|org/codehaus/stax2|kotlin|okhttp3|okio)/");
        assertThat(sqlJar.keySet())
                .filteredOn(name -> name.endsWith(".class") && !name.contains("/shaded/"))
                .isNotEmpty()
                .noneMatch(name -> original.matcher(sqlJar.get(name)).find());
    }

    @Test
    void sqlJarHoldsTheRelocatedClassesThatItRefersTo() {
        assertThat(
                        sqlJar.keySet().stream()
                                .filter(
                                        name ->
                                                name.endsWith(".class")
                                                        && !name.contains("/shaded/"))
                                .flatMap(
                                        name ->
                                                all(
                                                        ownPackage
                                                                + "shaded/[\\w/]*/[A-Z]\\w*(?=;)",
                                                        sqlJar.get(name))
                                                        .stream())
                                .distinct())
                .isNotEmpty()
                .allMatch(used -> sqlJar.containsKey(used + ".class"));
    }

    @Test
    void sqlJarOffersItsFactoryAndNoOtherService() {
        assertThat(sqlJar.keySet())
                .filteredOn(name -> name.startsWith("META-INF/services/"))
                .containsExactly(FACTORIES);
        assertThat(sqlJar.get(FACTORIES).lines())
                .isNotEmpty()
                .allMatch(factory -> sqlJar.containsKey(factory.replace('.', '/') + ".class"));
    }

    @Test
    void sqlJarRunsOnJava11() {
        assertThat(sqlJar.keySet())
                .filteredOn(name -> name.endsWith(".class"))
                .allMatch(name -> sqlJar.get(name).charAt(7) <= 55);
    }

    @Test
    void noticeListsExactlyWhatIsBundledAndItsLicences() throws IOException {
        Path list = Build.newFolder("dependencies").resolve("list.txt");
        Build.maven(
                Docs.root().resolve("pom.xml"),
                Build.REPOSITORY,
                "-Dquick",
                "--projects=" + library,
                "--also-make",
                "dependency:collect",
                "-DincludeScope=runtime",
                "-DexcludeGroupIds=io.github.flink-workday",
                "-DoutputFile=" + list);
        List<String> bundled =
                Pattern.compile("(\\S+:\\S+):jar:([^:]+):(compile|runtime)")
                        .matcher(Files.readString(list))
                        .results()
                        .map(found -> found.group(1) + ":" + found.group(2))
                        .filter(
                                artifact ->
                                        !artifact.matches(
                                                "org.jetbrains:annotations:.*|.*:commons-lang3:.*"))
                        .toList();
        String notice = sqlJar.get("META-INF/NOTICE");

        assertThat(all("[\\w.-]+:[\\w-]+:\\d[\\d.]*\\d", notice))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(bundled);
        assertThat(sqlJar.keySet()).containsAll(all("META-INF/[\\w/.-]*\\w", notice));
        assertThat(sqlJar.get("META-INF/LICENSE")).isEqualTo(Docs.page("LICENSE"));
    }

    @Test
    void thinJarBundlesNothing() throws IOException {
        assertThat(entries(Build.thinJar(library)).keySet())
                .contains(FACTORIES)
                .doesNotContain("META-INF/NOTICE")
                .filteredOn(name -> name.endsWith(".class"))
                .allMatch(name -> name.startsWith(ownPackage) && !name.contains("/shaded/"));
    }

    @Test
    void sourcesAndJavadocCoverThePublicApi() throws IOException {
        Map<String, String> sources = entries(Build.jar(library, "sources"));
        List<String> pages =
                sources.keySet().stream()
                        .filter(name -> sources.get(name).contains("\n@PublicEvolving"))
                        .map(name -> name.replace(".java", ".html"))
                        .toList();
        assertThat(pages).isNotEmpty();
        assertThat(entries(Build.jar(library, "javadoc")).keySet()).containsAll(pages);
    }

    private static List<String> all(String regex, String text) {
        return Pattern.compile(regex).matcher(text).results().map(MatchResult::group).toList();
    }

    /** Each file's bytes, one to a character. */
    private static Map<String, String> entries(Path jar) throws IOException {
        Map<String, String> entries = new TreeMap<>();
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            for (ZipEntry entry : zip.stream().filter(each -> !each.isDirectory()).toList()) {
                byte[] bytes = zip.getInputStream(entry).readAllBytes();
                entries.put(entry.getName(), new String(bytes, ISO_8859_1));
            }
        }
        return entries;
    }
}
