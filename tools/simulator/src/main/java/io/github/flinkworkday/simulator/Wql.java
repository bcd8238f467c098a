package io.github.flinkworkday.simulator;

import java.time.Clock;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A tenant's Workday Query Language: its data sources, and how it behaves. Thread-safe. */
public final class Wql {
    /** The most rows of a result, and the status for more. */
    record RowCap(long most, int status) {}

    final WqlCache cache;
    final Clock clock;

    private final String url;
    private final Consumer<Report> adopt;
    private final Map<String, DataSource> sources = new TreeMap<>();
    private final Set<WqlQuirk> quirks = EnumSet.noneOf(WqlQuirk.class);
    private int pageCap = Integer.MAX_VALUE;
    private RowCap rowCap = new RowCap(1_000_000, 500);

    Wql(String url, Clock clock, Consumer<Report> adopt) {
        this.url = url;
        this.clock = clock;
        this.cache = new WqlCache(clock);
        this.adopt = adopt;
    }

    /** The address under which {@code /data} and {@code /dataSources} lie. */
    public String url() {
        return url;
    }

    /** Serves a report's rows also as a data source, whose alias is the report's name. */
    public DataSource serve(Report report) {
        adopt.accept(report);
        DataSource source = new DataSource(report);
        synchronized (this) {
            sources.put(source.alias(), source);
        }
        return source;
    }

    public synchronized Wql remove(DataSource source) {
        sources.remove(source.alias(), source);
        return this;
    }

    public DataSource source(String alias) {
        return find(alias)
                .orElseThrow(
                        () ->
                                new IllegalArgumentException(
                                        "There is no data source "
                                                + alias
                                                + ". There are "
                                                + aliases()
                                                + "."));
    }

    public synchronized Wql enable(WqlQuirk... more) {
        quirks.addAll(List.of(more));
        return this;
    }

    public synchronized Wql disable(WqlQuirk... fewer) {
        List.of(fewer).forEach(quirks::remove);
        return this;
    }

    /** A result with more rows gets this status instead. Default a million, and 500. */
    public synchronized Wql maxResultRows(long most, int status) {
        rowCap = new RowCap(most, status);
        return this;
    }

    /** A page has no more rows than this, whatever its {@code limit}, and does not say so. */
    public synchronized Wql maxPageRows(int most) {
        pageCap = most;
        return this;
    }

    /** Forgets all results, as if their 30 minutes had passed. */
    public Wql expireCache() {
        cache.clear();
        return this;
    }

    synchronized Optional<DataSource> find(String alias) {
        return Optional.ofNullable(sources.get(alias));
    }

    synchronized List<String> aliases() {
        return List.copyOf(sources.keySet());
    }

    synchronized List<DataSource> sources() {
        return List.copyOf(sources.values());
    }

    synchronized Set<WqlQuirk> quirks() {
        return EnumSet.copyOf(quirks);
    }

    synchronized int pageCap() {
        return pageCap;
    }

    synchronized RowCap rowCap() {
        return rowCap;
    }
}
