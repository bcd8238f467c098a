package io.github.flinkworkday.incremental.plan;

import org.apache.flink.util.Preconditions;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Takes traces and keys through a join. */
final class Join {
    private static final String NAME = "a join";
    private static final Set<String> TYPES =
            Set.of("INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI");

    private final Output output;
    private final Side left;
    private final Side right;

    /** One input, and what becomes of its columns. */
    private static final class Side {
        final Output input;
        final List<Integer> joinKey;

        /** Empty for the right of a semi or anti join, whose columns are not given. */
        final Map<Integer, Integer> positions;

        /** Whether its rows can be given without a partner. */
        final boolean standsAlone;

        Side(
                Output input,
                List<Integer> joinKey,
                Map<Integer, Integer> positions,
                boolean standsAlone) {
            this.input = input;
            this.joinKey = joinKey;
            this.positions = positions;
            this.standsAlone = standsAlone;
        }
    }

    private Join(PlanJson node, Output leftInput, Output rightInput) {
        PlanJson spec = node.get("joinSpec").isEmpty() ? node : node.get("joinSpec");
        String type = spec.text("joinType");
        Preconditions.checkArgument(
                TYPES.contains(type), "A join of type '%s' is not known.", type);
        boolean onlyLeft = type.equals("SEMI") || type.equals("ANTI");
        boolean keepsLeft = onlyLeft || type.equals("LEFT") || type.equals("FULL");
        boolean keepsRight = type.equals("RIGHT") || type.equals("FULL");
        Map<Integer, Integer> rightPositions =
                onlyLeft ? Map.of() : rightInput.positionsAfter(leftInput.width);
        this.left =
                new Side(
                        leftInput,
                        spec.numbers("leftKeys"),
                        leftInput.positionsAfter(0),
                        keepsLeft);
        this.right = new Side(rightInput, spec.numbers("rightKeys"), rightPositions, keepsRight);
        this.output = new Output(node.columns().size(), NAME);
    }

    static Output of(PlanJson node, Output left, Output right) {
        Join join = new Join(node, left, right);
        join.addTraces(join.left, join.right);
        join.addTraces(join.right, join.left);
        join.addKeys();
        return join.output;
    }

    private void addTraces(Side own, Side other) {
        for (Trace trace : own.input.traces) {
            Map<Integer, Term> ownColumns = Trace.moved(trace.terms, own.positions);
            Map<Integer, Term> partners = partnersOf(trace, own, other);
            if (own.standsAlone) {
                Map<Integer, Term> orNull = Trace.moved(trace.termsOrNull, own.positions);
                orNull.putAll(partners);
                output.traces.add(trace.behind(NAME, ownColumns, orNull));
            }
            if (other.standsAlone) {
                // A row that gains or loses its partner shows only the other side's columns.
                output.traces.add(trace.behind(NAME, partners, ownColumns));
            }
            if (!own.standsAlone && !other.standsAlone) {
                partners.putAll(ownColumns);
                output.traces.add(trace.behind(NAME, partners, Map.of()));
            }
        }
    }

    /** The other side's columns that are joined to those of a trace. */
    private static Map<Integer, Term> partnersOf(Trace trace, Side own, Side other) {
        Map<Integer, Term> partners = new TreeMap<>();
        for (int i = 0; i < own.joinKey.size(); i++) {
            Term term = trace.terms.get(own.joinKey.get(i));
            if (term != null) {
                partners.put(other.joinKey.get(i), term);
            }
        }
        return Trace.moved(partners, other.positions);
    }

    private void addKeys() {
        if (left.standsAlone && right.standsAlone) {
            return;
        }
        Set<Set<Integer>> leftKeys = left.input.keysAt(left.positions);
        Set<Set<Integer>> rightKeys = right.input.keysAt(right.positions);
        if (right.positions.isEmpty()
                || (!right.standsAlone && right.input.isUniqueIn(right.joinKey))) {
            output.keys.addAll(leftKeys);
        } else if (!left.standsAlone && left.input.isUniqueIn(left.joinKey)) {
            output.keys.addAll(rightKeys);
        } else if (!leftKeys.isEmpty() && !rightKeys.isEmpty()) {
            Set<Integer> both = new HashSet<>(leftKeys.iterator().next());
            both.addAll(rightKeys.iterator().next());
            output.keys.add(both);
        }
    }
}
