package io.github.flinkworkday.pipeline.state;

import org.apache.flink.annotation.Internal;

import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.time.Instant;
import java.util.Base64;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

/**
 * What a table holds of its report, beyond what a mark can say: the partitions or split values that
 * are loaded, and the rows that are not.
 *
 * @param loaded a 64-bit hash of each partition, since there may be 100,000 of them
 * @param rejects a row may be here twice, if it was seen in two ranges
 */
@Internal
public record Coverage(Set<Long> loaded, List<Reject> rejects) {
    public static final Coverage NONE = new Coverage(Set.of(), List.of());

    private static final String LOADED = "workday.partitions";
    private static final String REJECT = "workday.reject.";

    public boolean has(List<String> partition) {
        return loaded.contains(hash(partition));
    }

    public Coverage with(List<List<String>> partitions) {
        return new Coverage(
                Stream.concat(loaded.stream(), partitions.stream().map(Coverage::hash))
                        .collect(Collectors.toSet()),
                rejects);
    }

    public Coverage withOnly(List<List<String>> partitions) {
        return new Coverage(Set.of(), rejects).with(partitions);
    }

    /**
     * Replaces the rejects that a read has accounted for by those that it found. A row that is
     * still bad keeps the time when it was first seen.
     */
    public Coverage having(Predicate<Reject> isAccountedFor, List<Reject> found) {
        Map<Object, Instant> since =
                rejects.stream()
                        .collect(
                                Collectors.toMap(
                                        Reject::identity, Reject::since, (one, other) -> one));
        Stream<Reject> unaccounted = rejects.stream().filter(isAccountedFor.negate());
        Stream<Reject> seen =
                found.stream()
                        .map(row -> row.since(since.getOrDefault(row.identity(), row.since())));
        return new Coverage(loaded, Stream.concat(unaccounted, seen).toList());
    }

    /** Each row that is set aside, once. */
    public List<Reject> setAside() {
        Set<Object> seen = new HashSet<>();
        return rejects.stream()
                .filter(row -> !row.isAnonymous())
                .filter(row -> seen.add(row.identity()) || row.key().isEmpty())
                .toList();
    }

    /**
     * A table's properties without the values of its rejects, since a reject does not say whose row
     * it is. The next run looks for each again, except in a partition that one of these values
     * names.
     */
    public static Map<String, String> withAnonymousRejects(
            Map<String, String> properties, Collection<String> values) {
        Coverage before = from(properties);
        List<Reject> places =
                before.rejects.stream()
                        .filter(row -> Collections.disjoint(row.partition(), values))
                        .map(Reject::anonymous)
                        .distinct()
                        .toList();
        Map<String, String> edited = new HashMap<>(properties);
        edited.keySet().removeIf(name -> name.startsWith(REJECT));
        edited.putAll(new Coverage(before.loaded, places).toProperties());
        return edited;
    }

    static Coverage from(Map<String, String> properties) {
        LongBuffer hashes =
                ByteBuffer.wrap(Base64.getDecoder().decode(properties.getOrDefault(LOADED, "")))
                        .asLongBuffer();
        return new Coverage(
                IntStream.range(0, hashes.limit())
                        .mapToObj(hashes::get)
                        .collect(Collectors.toSet()),
                IntStream.iterate(0, i -> properties.containsKey(REJECT + i), i -> i + 1)
                        .mapToObj(i -> Reject.decode(requireNonNull(properties.get(REJECT + i))))
                        .toList());
    }

    Map<String, String> toProperties() {
        Map<String, String> properties = new HashMap<>();
        if (!loaded.isEmpty()) {
            ByteBuffer hashes = ByteBuffer.allocate(loaded.size() * Long.BYTES);
            loaded.stream().sorted().forEach(hashes::putLong);
            properties.put(LOADED, Base64.getEncoder().encodeToString(hashes.array()));
        }
        IntStream.range(0, rejects.size())
                .forEach(i -> properties.put(REJECT + i, rejects.get(i).encode()));
        return properties;
    }

    private static long hash(List<String> partition) {
        UUID digest = UUID.nameUUIDFromBytes(String.join("\0", partition).getBytes(UTF_8));
        return digest.getMostSignificantBits() ^ digest.getLeastSignificantBits();
    }
}
