package io.fleetpoint.weaver;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.Map;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.description.type.TypeDefinition;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.dynamic.DynamicType;
import net.bytebuddy.dynamic.scaffold.MethodGraph;
import net.bytebuddy.dynamic.scaffold.TypeValidation;
import net.bytebuddy.implementation.Implementation;
import net.bytebuddy.matcher.ElementMatchers;
import net.bytebuddy.pool.TypePool;
import org.jspecify.annotations.Nullable;

/** Weaves each class as it loads. It changes only the code of methods, and leaves the JDK and the agent alone. */
final class Transformer implements ClassFileTransformer {
    private final ByteBuddy byteBuddy = new ByteBuddy()
            .with(TypeValidation.DISABLED)
            .with(new DeclaredMethods())
            .with(Implementation.Context.Disabled.Factory.INSTANCE)
            .ignore(ElementMatchers.none());
    private final @Nullable ProtectionDomain own = Transformer.class.getProtectionDomain();
    private final List<Site> sites;
    private final Coverage coverage;

    Transformer(List<Site> sites) {
        this.sites = sites;
        coverage = new Coverage(sites);
    }

    @Override
    public byte @Nullable [] transform(
            @Nullable ClassLoader loader,
            @Nullable String internalName,
            @Nullable Class<?> redefined,
            @Nullable ProtectionDomain domain,
            byte[] bytes) {
        // The JDK defines its proxies and accessors in the application's loaders.
        if (loader == null
                || loader == ClassLoader.getPlatformClassLoader()
                || domain == own
                || internalName == null
                || internalName.startsWith("jdk/")
                || internalName.startsWith("com/sun/proxy/")) {
            return null;
        }
        String name = internalName.replace('/', '.');
        List<Site> possible =
                sites.stream().filter(site -> site.className().test(name)).toList();
        if (possible.isEmpty()) {
            return null;
        }
        try {
            return weave(name, loader, bytes, possible);
        } catch (RuntimeException | LinkageError e) {
            coverage.failed(possible, name, e.toString());
            return null;
        }
    }

    private byte @Nullable [] weave(String name, ClassLoader loader, byte[] bytes, List<Site> possible) {
        ClassFileLocator classes = new ClassFileLocator.Compound(
                ClassFileLocator.Simple.of(name, bytes), ClassFileLocator.ForClassLoader.of(loader));
        TypePool types = TypePool.Default.WithLazyResolution.of(classes);
        TypeDescription type = types.describe(name).resolve();
        List<Site> found = possible.stream().filter(site -> site.isIn(type)).toList();
        if (found.isEmpty()) {
            return null;
        }
        DynamicType.Builder<?> woven = byteBuddy.decorate(type, classes);
        for (Site site : found) {
            woven = woven.visit(site.advice().on(site.methods()));
        }
        byte[] changed = woven.make(types).getBytes();
        for (Site site : found) {
            coverage.matched(site);
            type.getDeclaredMethods()
                    .filter(site.outOfReach())
                    .forEach(method -> coverage.failed(
                            List.of(site),
                            name + "#" + method.getName(),
                            "only calls through its interface are gated"));
        }
        return changed;
    }

    /** Byte Buddy's own list of a class's methods leaves out the bridges. */
    private static final class DeclaredMethods extends MethodGraph.Compiler.AbstractBase {
        @Override
        public MethodGraph.Linked compile(TypeDefinition type, TypeDescription viewPoint) {
            return new MethodGraph.Linked.Delegation(
                    MethodGraph.Simple.of(type.getDeclaredMethods().filter(ElementMatchers.isVirtual())),
                    MethodGraph.Empty.INSTANCE,
                    Map.of());
        }
    }
}
