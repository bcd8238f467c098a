package io.github.flinkworkday.simulator;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Reads a fault, and which requests meet it, from the control interface's JSON. */
final class FaultScript {
    private static final List<String> FIELDS =
            List.of(
                    "fault",
                    "status",
                    "body",
                    "contentType",
                    "headers",
                    "afterRows",
                    "cleanly",
                    "framing",
                    "times",
                    "share",
                    "seed");
    private static final Map<String, Fault> NAMED =
            new TreeMap<>(
                    Map.ofEntries(
                            Map.entry("not-authorized", Fault.notAuthorized()),
                            Map.entry("maintenance-redirect", Fault.maintenanceRedirect()),
                            Map.entry("maintenance-page", Fault.maintenancePage(200)),
                            Map.entry("empty-body", Fault.emptyBody()),
                            Map.entry("echo-credentials", Fault.echoCredentials()),
                            Map.entry("stall-before-headers", Fault.stallBeforeHeaders()),
                            Map.entry("stall-mid-body", Fault.stallMidBody()),
                            Map.entry("drop-connection", Fault.dropConnection()),
                            Map.entry("cut-mid-row", Fault.cutMidRow()),
                            Map.entry("cut-between-rows", Fault.cutBetweenRows()),
                            Map.entry("trickle", Fault.trickle(1024, Duration.ofMillis(100)))));

    private final Map<String, Object> fields;

    private FaultScript(Map<String, Object> fields) {
        this.fields = fields;
    }

    static void add(Map<String, Object> fields, Faults faults) {
        for (String name : fields.keySet()) {
            if (!FIELDS.contains(name)) {
                throw new IllegalArgumentException(
                        "A fault has no field " + name + ". It has " + FIELDS + ".");
            }
        }
        FaultScript script = new FaultScript(fields);
        Optional<Number> share = script.field("share", Number.class, "a number from 0 to 1");
        if (share.isEmpty() && fields.containsKey("seed")) {
            throw new IllegalArgumentException(
                    "A seed needs a share. Give one, or leave out the seed.");
        } else if (share.isEmpty()) {
            faults.next(script.whole("times").orElse(1), script.fault());
        } else if (fields.containsKey("times")) {
            throw new IllegalArgumentException("Give times or share, not both.");
        } else {
            boolean anyFault = Set.of("share", "seed").containsAll(fields.keySet());
            faults.share(
                    share.get().doubleValue(),
                    script.whole("seed").orElse(1),
                    anyFault ? new Fault[0] : new Fault[] {script.fault()});
        }
    }

    private Fault fault() {
        Fault fault = kind();
        if (text("body").isPresent() || text("contentType").isPresent()) {
            fault =
                    fault.body(
                            text("contentType").orElse("text/plain; charset=UTF-8"),
                            text("body").orElse(""));
        }
        for (Map.Entry<String, Object> header :
                Json.object(Objects.requireNonNullElse(fields.get("headers"), Map.of()))
                        .entrySet()) {
            fault = fault.header(header.getKey(), String.valueOf(header.getValue()));
        }
        fault = whole("afterRows").map(fault::afterRows).orElse(fault);
        fault = text("framing").map(FaultScript::framing).map(fault::framing).orElse(fault);
        return field("cleanly", Boolean.class, "true or false").orElse(false)
                ? fault.cleanly()
                : fault;
    }

    private Fault kind() {
        if (text("fault").isPresent() && whole("status").isPresent()) {
            throw new IllegalArgumentException("Give a status or a fault, not both.");
        }
        return whole("status")
                .map(Fault::status)
                .or(() -> text("fault").map(NAMED::get))
                .orElseThrow(
                        () ->
                                new IllegalArgumentException(
                                        "Give a status, or as fault one of "
                                                + NAMED.keySet()
                                                + "."));
    }

    private static Framing framing(String name) {
        return switch (name) {
            case "chunked" -> Framing.CHUNKED;
            case "content-length" -> Framing.CONTENT_LENGTH;
            case "until-close" -> Framing.UNTIL_CLOSE;
            default ->
                    throw new IllegalArgumentException(
                            "The framing is chunked, content-length or until-close, not "
                                    + name
                                    + ".");
        };
    }

    private Optional<String> text(String name) {
        return field(name, String.class, "a text");
    }

    private Optional<Integer> whole(String name) {
        return field(name, Integer.class, "a whole number");
    }

    private <T> Optional<T> field(String name, Class<T> type, String expected) {
        Object value = fields.get(name);
        if (value != null && !type.isInstance(value)) {
            throw new IllegalArgumentException(
                    "The field "
                            + name
                            + " takes "
                            + expected
                            + ", not "
                            + Json.write(value)
                            + ".");
        }
        return Optional.ofNullable(type.cast(value));
    }
}
