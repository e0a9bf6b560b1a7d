package io.fleetpoint.weaver;

import static net.bytebuddy.matcher.ElementMatchers.any;
import static net.bytebuddy.matcher.ElementMatchers.hasSuperType;
import static net.bytebuddy.matcher.ElementMatchers.named;
import static net.bytebuddy.matcher.ElementMatchers.namedOneOf;
import static net.bytebuddy.matcher.ElementMatchers.returns;
import static net.bytebuddy.matcher.ElementMatchers.takesArgument;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.matcher.ElementMatcher;
import net.bytebuddy.matcher.ElementMatchers;

/** Turns the settings into rules, and declares its gates before any class has matched. */
final class WeavingRules {
    private static final ElementMatcher<TypeDescription> SERVLETS_AND_FILTERS = hasSuperType(namedOneOf(
            "jakarta.servlet.Servlet", "jakarta.servlet.Filter", "javax.servlet.Servlet", "javax.servlet.Filter"));

    /** The containers' filter chains and the usual servlet, which spares a look into every other class. */
    private static final Pattern REQUEST_ENTRY =
            Pattern.compile("org\\.apache\\.catalina\\.core\\.ApplicationFilterChain"
                    + "|org\\.eclipse\\.jetty\\..*ServletHandler\\$.*Chain.*"
                    + "|io\\.undertow\\.servlet\\.handlers\\.FilterHandler\\$.*"
                    + "|(jakarta|javax)\\.servlet\\.http\\.HttpServlet");

    private WeavingRules() {}

    static List<WeavingRule> of(WeaverSettings settings, Fleetpoint agent) {
        List<WeavingRule> rules = new ArrayList<>();
        settings.gates().forEach((name, patterns) -> {
            Gate gate = agent.gate(name);
            settings.waitingLimit().ifPresent(gate::waitingLimit);
            switch (name) {
                case WeaverSettings.HTTP ->
                    rules.add(requests(gate, type -> true, SERVLETS_AND_FILTERS, WeavingRule.Need.MUST_MATCH));
                case WeaverSettings.JDBC -> rules.addAll(JdbcRules.of(gate));
                default -> patterns.forEach(pattern -> rules.add(methods(gate, pattern)));
            }
        });
        if (settings.gates().containsKey(WeaverSettings.HTTP)) {
            rules.add(asyncTasks(agent.gate(WeaverSettings.HTTP)));
        } else {
            // Requests still wait at the other gates, so their threads must be known. No gate depends on a match.
            rules.add(requests(
                    agent.gate(settings.firstGate()),
                    REQUEST_ENTRY.asMatchPredicate(),
                    any(),
                    WeavingRule.Need.OPTIONAL));
        }
        return rules;
    }

    /** Such a task may outlive its request, which the container ends at a timeout or when the client leaves. */
    private static WeavingRule asyncTasks(Gate gate) {
        return new WeavingRule(
                gate,
                gate.name(),
                null,
                name -> name.contains("AsyncContext"),
                withCode(false).and(named("start")).and(takesArgument(0, Runnable.class)),
                WeavingRule.Need.OPTIONAL,
                hasSuperType(namedOneOf("jakarta.servlet.AsyncContext", "javax.servlet.AsyncContext")),
                Advice.to(Advices.OnAsyncTask.class));
    }

    private static WeavingRule requests(
            Gate gate, Predicate<String> className, ElementMatcher<TypeDescription> type, WeavingRule.Need need) {
        return new WeavingRule(
                gate,
                gate.name(),
                null,
                className,
                withCode(false)
                        .and(namedOneOf("service", "doFilter"))
                        .and(takesArgument(
                                0, namedOneOf("jakarta.servlet.ServletRequest", "javax.servlet.ServletRequest")))
                        .and(takesArgument(
                                1, namedOneOf("jakarta.servlet.ServletResponse", "javax.servlet.ServletResponse")))
                        .and(returns(void.class)),
                need,
                type,
                Advice.to(Advices.OnRequest.class));
    }

    private static WeavingRule methods(Gate gate, WeaverSettings.MethodPattern pattern) {
        return new WeavingRule(
                gate,
                pattern.text(),
                pattern.onlyClass(),
                pattern.type().asMatchPredicate(),
                withCode(true)
                        .and(method -> !method.isSynthetic()
                                && pattern.method().matcher(method.getName()).matches()),
                WeavingRule.Need.MUST_MATCH,
                any(),
                Advice.withCustomMapping()
                        .bind(Advices.GateName.class, gate.name())
                        .to(Advices.OnMethod.class));
    }

    static ElementMatcher.Junction<MethodDescription> withCode(boolean evenStatic) {
        return ElementMatchers.<MethodDescription>isMethod()
                .and(method -> !method.isAbstract() && !method.isNative() && (evenStatic || !method.isStatic()));
    }
}
