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
 * @param outOfReach methods of the same classes that are gated only when a woven one calls them
 */
record Site(
        Gate gate,
        String pattern,
        @Nullable String onlyClass,
        Predicate<String> className,
        ElementMatcher<MethodDescription> methods,
        ElementMatcher<MethodDescription> outOfReach,
        ElementMatcher<TypeDescription> type,
        Advice advice) {
    boolean isIn(TypeDescription candidate) {
        return !candidate.getDeclaredMethods().filter(methods).isEmpty() && type.matches(candidate);
    }
}
