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

/** Turns a plan into sites, and declares its gates before any class has matched. */
final class Sites {
    private static final ElementMatcher<TypeDescription> SERVLETS_AND_FILTERS = hasSuperType(namedOneOf(
            "jakarta.servlet.Servlet", "jakarta.servlet.Filter", "javax.servlet.Servlet", "javax.servlet.Filter"));

    /** The containers' filter chains and the usual servlet, which spares a look into every other class. */
    private static final Pattern REQUEST_ENTRY =
            Pattern.compile("org\\.apache\\.catalina\\.core\\.ApplicationFilterChain"
                    + "|org\\.eclipse\\.jetty\\..*ServletHandler\\$.*Chain.*"
                    + "|io\\.undertow\\.servlet\\.handlers\\.FilterHandler\\$.*"
                    + "|(jakarta|javax)\\.servlet\\.http\\.HttpServlet");

    private Sites() {}

    static List<Site> of(Plan plan, Fleetpoint agent) {
        List<Site> sites = new ArrayList<>();
        plan.gates().forEach((name, patterns) -> {
            Gate gate = agent.gate(name);
            plan.waitingLimit().ifPresent(gate::waitingLimit);
            switch (name) {
                case Plan.HTTP -> sites.add(requests(gate, type -> true, SERVLETS_AND_FILTERS, Site.Need.MUST_MATCH));
                case Plan.JDBC -> sites.addAll(JdbcSites.of(gate));
                default -> patterns.forEach(pattern -> sites.add(methods(gate, pattern)));
            }
        });
        if (plan.gates().containsKey(Plan.HTTP)) {
            sites.add(asyncTasks(agent.gate(Plan.HTTP)));
        } else {
            // Requests still wait at the other gates, so their threads must be known. No gate depends on a match.
            sites.add(requests(agent.gate(plan.firstGate()), REQUEST_ENTRY.asMatchPredicate(), any(), Site.Need.OPTIONAL));
        }
        return sites;
    }

    /** Such a task may outlive its request, which the container ends at a timeout or when the client leaves. */
    private static Site asyncTasks(Gate gate) {
        return new Site(
                gate,
                gate.name(),
                null,
                name -> name.contains("AsyncContext"),
                withCode(false).and(named("start")).and(takesArgument(0, Runnable.class)),
                Site.Need.OPTIONAL,
                hasSuperType(namedOneOf("jakarta.servlet.AsyncContext", "javax.servlet.AsyncContext")),
                Advice.to(Advices.OnAsyncTask.class));
    }

    private static Site requests(Gate gate, Predicate<String> className, ElementMatcher<TypeDescription> type, Site.Need need) {
        return new Site(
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
                need, type,
                Advice.to(Advices.OnRequest.class));
    }

    private static Site methods(Gate gate, Plan.MethodPattern pattern) {
        return new Site(
                gate,
                pattern.text(),
                pattern.onlyClass(),
                pattern.type().asMatchPredicate(),
                withCode(true)
                        .and(method -> !method.isSynthetic()
                                && pattern.method().matcher(method.getName()).matches()),
                Site.Need.MUST_MATCH,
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
