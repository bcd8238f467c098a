package io.github.flinkworkday.connector.protocol.wql;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.OptionName;
import io.github.flinkworkday.connector.http.Address;

import org.apache.flink.annotation.Internal;

import okhttp3.HttpUrl;

import java.io.Serializable;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where a tenant serves WQL. */
@Internal
public final class WqlUrl implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Pattern OF_WQL = Pattern.compile(".*/wql/v\\d+(/.*)?");
    private static final Pattern OF_REPORT = Pattern.compile(".*/(custom|system)report2/.*");
    private static final Pattern TENANT = Pattern.compile("(.*?)(?:/ccx)?/api/wql/v\\d+/([^/]+)");
    private static final String EXAMPLE = "https://HOST/ccx/api/wql/v1/TENANT";

    /** Without the resource that a pasted address may end in. */
    private final String base;

    public WqlUrl(Address address) {
        if (OF_REPORT.matcher(address.path()).matches()) {
            throw Errors.settings(
                    "%s is a report's address, but WQL is served at one like %s.",
                    OptionName.URL, EXAMPLE);
        }
        if (address.url().querySize() > 0) {
            throw Errors.settings(
                    "%s of WQL has nothing after a '?'. Put the query in 'wql.query'.",
                    OptionName.URL);
        }
        this.base = address.toString().replaceFirst("(/data|/dataSources)?/*\\??$", "");
    }

    /** Whether an address looks like WQL's. */
    public static boolean isAt(Address address) {
        return OF_WQL.matcher(address.path()).matches()
                && !OF_REPORT.matcher(address.path()).matches();
    }

    public Optional<String> tokenUrl() {
        return tenant().map(path -> path.group(1) + "/ccx/oauth2/" + path.group(2) + "/token");
    }

    Optional<String> tenantName() {
        return tenant().map(path -> path.group(2));
    }

    HttpUrl.Builder resource(String... path) {
        HttpUrl.Builder url = HttpUrl.get(base).newBuilder();
        Stream.of(path).forEach(url::addPathSegment);
        return url;
    }

    private Optional<Matcher> tenant() {
        return Optional.of(TENANT.matcher(base)).filter(Matcher::matches);
    }
}
