package io.fleetpoint.weaver;

import static net.bytebuddy.matcher.ElementMatchers.any;
import static net.bytebuddy.matcher.ElementMatchers.hasSuperType;
import static net.bytebuddy.matcher.ElementMatchers.named;
import static net.bytebuddy.matcher.ElementMatchers.namedOneOf;
import static net.bytebuddy.matcher.ElementMatchers.none;
import static net.bytebuddy.matcher.ElementMatchers.not;
import static net.bytebuddy.matcher.ElementMatchers.returns;
import static net.bytebuddy.matcher.ElementMatchers.takesArgument;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.matcher.ElementMatcher;
import net.bytebuddy.matcher.ElementMatchers;

/** Turns a plan into sites, and declares its gates before any class has matched. */
final class Sites {
    private Sites() {}

    static List<Site> of(Plan plan, Fleetpoint agent) {
        List<Site> sites = new ArrayList<>();
        plan.gates().forEach((name, patterns) -> {
            Gate gate = agent.gate(name).waitingLimit(plan.waitingLimit(name));
            switch (name) {
                case Plan.HTTP -> sites.add(requests(gate));
                case Plan.JDBC -> sites.add(borrows(gate));
                default -> patterns.forEach(pattern -> sites.add(methods(gate, pattern)));
            }
        });
        return sites;
    }

    private static Site requests(Gate gate) {
        return new Site(
                gate,
                gate.name(),
                null,
                name -> true,
                withCode(false)
                        .and(namedOneOf("service", "doFilter"))
                        .and(takesArgument(
                                0, namedOneOf("jakarta.servlet.ServletRequest", "javax.servlet.ServletRequest")))
                        .and(takesArgument(
                                1, namedOneOf("jakarta.servlet.ServletResponse", "javax.servlet.ServletResponse")))
                        .and(returns(void.class)),
                none(),
                hasSuperType(namedOneOf(
                        "jakarta.servlet.Servlet",
                        "jakarta.servlet.Filter",
                        "javax.servlet.Servlet",
                        "javax.servlet.Filter")),
                Advice.to(Advices.OnRequest.class));
    }

    private static Site borrows(Gate gate) {
        return new Site(
                gate,
                gate.name(),
                null,
                name -> true,
                withCode(false).and(named("getConnection")).and(returns(named("java.sql.Connection"))),
                // The caller of an override with a narrower type could not be given a wrapper. Its bridge method is
                // woven.
                withCode(false)
                        .and(named("getConnection"))
                        .and(returns(hasSuperType(named("java.sql.Connection"))))
                        .and(not(returns(named("java.sql.Connection")))),
                // Tomcat's own pool inherits the method from a class that is no data source.
                hasSuperType(namedOneOf("javax.sql.DataSource", "org.apache.tomcat.jdbc.pool.DataSourceProxy")),
                Advice.to(Advices.OnBorrow.class));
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
                none(),
                any(),
                Advice.withCustomMapping()
                        .bind(Advices.GateName.class, gate.name())
                        .to(Advices.OnMethod.class));
    }

    private static ElementMatcher.Junction<MethodDescription> withCode(boolean evenStatic) {
        return ElementMatchers.<MethodDescription>isMethod()
                .and(method -> !method.isAbstract() && !method.isNative() && (evenStatic || !method.isStatic()));
    }
}
