package io.fleetpoint.weaver;

import io.fleetpoint.agent.Gate;
import java.util.function.Predicate;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.matcher.ElementMatcher;
import org.jspecify.annotations.Nullable;

/**
 * A kind of method to weave a gate into. The tests are in order of their cost.
 *
 * @param pattern as the user wrote it
 * @param onlyClass the class that the pattern names, if it has no star there
 */
record WeavingRule(
        Gate gate,
        String pattern,
        @Nullable String onlyClass,
        Predicate<String> className,
        ElementMatcher<MethodDescription> methods,
        Need need,
        ElementMatcher<TypeDescription> type,
        Advice advice) {
    /** What it means for the gate if this rule is not applied. */
    enum Need {
        /** The gate is incomplete until a class matches, and once one cannot be woven. */
        MUST_MATCH,
        /** The gate is incomplete once a class cannot be woven. */
        IF_PRESENT,
        /** The gate is complete without it. */
        OPTIONAL
    }

    boolean isIn(TypeDescription candidate) {
        return !candidate.getDeclaredMethods().filter(methods).isEmpty() && type.matches(candidate);
    }
}
