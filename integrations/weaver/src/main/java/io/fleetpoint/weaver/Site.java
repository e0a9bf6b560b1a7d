package io.fleetpoint.weaver;

import io.fleetpoint.agent.Gate;
import java.util.function.Predicate;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.matcher.ElementMatcher;

/**
 * A kind of method to weave a gate into. The tests are in order of their cost.
 *
 * @param pattern as the user wrote it
 * @param outOfReach methods of the same classes that ought to be gated, and cannot be
 */
record Site(
        Gate gate,
        String pattern,
        Predicate<String> className,
        ElementMatcher<MethodDescription> methods,
        ElementMatcher<MethodDescription> outOfReach,
        ElementMatcher<TypeDescription> type,
        Advice advice) {
    boolean isIn(TypeDescription candidate) {
        return !candidate.getDeclaredMethods().filter(methods).isEmpty() && type.matches(candidate);
    }
}
