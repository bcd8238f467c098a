package io.github.flinkworkday.connector.source;

import io.github.flinkworkday.connector.http.Address;

import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageDatasetFacet;
import org.apache.flink.streaming.api.lineage.SourceLineageVertex;

import java.util.List;
import java.util.Map;

/** The report as one dataset, without credentials or prompts. */
final class ReportLineage implements SourceLineageVertex, LineageDataset {
    private final Address address;
    private final String name;
    private final Boundedness boundedness;

    ReportLineage(Address address, String name, Boundedness boundedness) {
        this.name = name;
        this.address = address;
        this.boundedness = boundedness;
    }

    @Override
    public Boundedness boundedness() {
        return boundedness;
    }

    @Override
    public List<LineageDataset> datasets() {
        return List.of(this);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String namespace() {
        return address.origin();
    }

    @Override
    public Map<String, LineageDatasetFacet> facets() {
        return Map.of();
    }
}
