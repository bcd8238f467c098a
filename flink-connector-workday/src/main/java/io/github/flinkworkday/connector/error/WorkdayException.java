package io.github.flinkworkday.connector.error;

import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;

import javax.annotation.Nullable;

import java.util.Map;
import java.util.Optional;

/** Why a read stopped. The message names the cause and the way out, and holds no secret. */
@PublicEvolving
public final class WorkdayException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** What has to change before the read can succeed. */
    @PublicEvolving
    public enum Kind {
        /** An option is wrong, or does not fit the restored state. */
        SETTINGS,
        /** Workday refused the credentials. Trying them again may lock the account. */
        SIGN_IN,
        /** The report refused the request, or does not filter as the options say. */
        REPORT,
        /** A row does not fit the declared columns or key. */
        DATA,
        /** Too many rows seem to be gone. */
        DELETES,
        /** Nothing but time: Workday, the network or the disk may recover. */
        UNAVAILABLE
    }

    private final Kind kind;
    private final Problem problem;
    @Nullable private final Remedy remedy;
    @Nullable private final String column;
    private final long requests;
    private boolean concernsTenant;

    @Internal
    public WorkdayException(Kind kind, String message) {
        this(kind, new Problem("%s", message));
    }

    WorkdayException(Kind kind, Problem problem) {
        this(kind, problem, null, null, 0);
    }

    private WorkdayException(
            Kind kind,
            Problem problem,
            @Nullable Remedy remedy,
            @Nullable String column,
            long requests) {
        super(problem.worded(Map.of()) + (remedy == null ? "" : " " + remedy.sentence()));
        this.kind = kind;
        this.problem = problem;
        this.remedy = remedy;
        this.column = column;
        this.requests = requests;
    }

    @Internal
    public WorkdayException withRemedy(Remedy wayOut) {
        return new WorkdayException(kind, problem, wayOut, column, requests);
    }

    @Internal
    public WorkdayException inColumn(String path) {
        return new WorkdayException(kind, problem, remedy, path, requests);
    }

    @Internal
    public WorkdayException afterRequests(long count) {
        WorkdayException counted = new WorkdayException(kind, problem, remedy, column, count);
        counted.concernsTenant = concernsTenant;
        counted.setStackTrace(getStackTrace());
        return counted;
    }

    /** How many report requests a job's update had made when this stopped it. 0 outside a job. */
    @Internal
    public long getRequests() {
        return requests;
    }

    /**
     * Says whether every report of the tenant would fail alike now, as in maintenance or over a
     * quota.
     */
    @Internal
    public WorkdayException concerningTenant(boolean everyReport) {
        WorkdayException copy = afterRequests(requests);
        copy.concernsTenant = everyReport;
        return copy;
    }

    @Internal
    public boolean concernsTenant() {
        return concernsTenant;
    }

    /** The message without the sentence of {@link #getRemedy}. */
    @Internal
    public String getProblem() {
        return getProblem(Map.of());
    }

    /** The same, for an interface that has its own words for some options, by their keys. */
    @Internal
    public String getProblem(Map<String, String> spellings) {
        return problem.worded(spellings);
    }

    /** The message, for an interface that has its own words for some options and remedies. */
    @Internal
    public String getMessage(Map<String, String> spellings) {
        return getProblem(spellings) + (remedy == null ? "" : " " + remedy.sentence(spellings));
    }

    /** Whether rows lack their key, or share one. */
    @Internal
    public boolean concernsKey() {
        return remedy == Remedy.CHOOSE_COMPLETE_KEY || remedy == Remedy.EXTEND_KEY;
    }

    /** Whether a value does not fit its column's type. */
    @Internal
    public boolean concernsType() {
        return remedy == Remedy.CHANGE_TYPE;
    }

    /** The key of the option at fault, if there is one. */
    @Internal
    public Optional<String> getOption() {
        return problem.option();
    }

    /** Null if the message suits every interface as it is. */
    @Internal
    @Nullable
    public Remedy getRemedy() {
        return remedy;
    }

    /** The column at fault, as in {@code group.field}, if there is one. */
    @Internal
    @Nullable
    public String getColumn() {
        return column;
    }

    public Kind getKind() {
        return kind;
    }
}
