package io.fleetpoint.weaver;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.ArrayList;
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
    private final UnloadedClasses unloaded = new UnloadedClasses();

    Transformer(List<Site> sites, Coverage coverage) {
        this.sites = sites;
        this.coverage = coverage;
    }

    /** The JDK defines its proxies and accessors in the application's loaders. */
    static boolean isGeneratedByTheJdk(String name) {
        return name.startsWith("jdk.") || name.startsWith("com.sun.proxy.");
    }

    @Override
    public byte @Nullable [] transform(
            @Nullable ClassLoader loader,
            @Nullable String internalName,
            @Nullable Class<?> redefined,
            @Nullable ProtectionDomain domain,
            byte[] bytes) {
        if (loader == null || loader == ClassLoader.getPlatformClassLoader() || domain == own || internalName == null) {
            return null;
        }
        String name = internalName.replace('/', '.');
        if (isGeneratedByTheJdk(name)) {
            return null;
        }
        if (unloaded.isNew(loader)) {
            coverage.unmatched().stream()
                    .filter(site -> UnloadedClasses.willMatch(site, loader))
                    .forEach(coverage::matched);
        }
        List<Site> possible =
                sites.stream().filter(site -> site.className().test(name)).toList();
        return possible.isEmpty() ? null : weave(name, loader, bytes, possible);
    }

    private byte @Nullable [] weave(String name, ClassLoader loader, byte[] bytes, List<Site> possible) {
        // A failure is blamed only on the sites that have not been ruled out by then.
        List<Site> found = new ArrayList<>(possible);
        try {
            ClassFileLocator classes = new ClassFileLocator.Compound(
                    ClassFileLocator.Simple.of(name, bytes), ClassFileLocator.ForClassLoader.of(loader));
            TypePool types = TypePool.Default.WithLazyResolution.of(classes);
            TypeDescription type = types.describe(name).resolve();
            found.removeIf(
                    site -> type.getDeclaredMethods().filter(site.methods()).isEmpty());
            found.removeIf(site -> !site.type().matches(type));
            if (found.isEmpty()) {
                return null;
            }
            DynamicType.Builder<?> woven = byteBuddy.decorate(type, classes);
            for (Site site : found) {
                woven = woven.visit(site.advice().on(site.methods()));
            }
            byte[] changed = woven.make(types).getBytes();
            found.forEach(coverage::matched);
            return changed;
        } catch (RuntimeException | LinkageError e) {
            found.removeIf(site -> site.need() == Site.Need.OPTIONAL);
            found.forEach(site -> coverage.failed(site.gate(), name, e.toString()));
            return null;
        }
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
