package io.fleetpoint.weaver;

import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.pool.TypePool;

/** Reads a class's file to learn that a pattern will match it, so that a class which is seldom used refuses no pause. */
final class UnloadedClasses {
    private final Set<ClassLoader> searched =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    /** Each loader is searched once. */
    boolean isNew(ClassLoader loader) {
        return searched.add(loader);
    }

    /** Whether the rule names one class, which this loader has and which will be woven when it loads. */
    static boolean willMatch(WeavingRule rule, ClassLoader loader) {
        String name = rule.onlyClass();
        if (name == null || isNeverWoven(name)) {
            return false;
        }
        try {
            TypePool.Resolution type = TypePool.Default.of(ClassFileLocator.ForClassLoader.of(loader))
                    .describe(name);
            return type.isResolved() && rule.isIn(type.resolve());
        } catch (RuntimeException | LinkageError unreadable) {
            return false;
        }
    }

    private static boolean isNeverWoven(String name) {
        return name.startsWith("io.fleetpoint.agent.")
                || name.startsWith("io.fleetpoint.weaver.")
                || WeavingTransformer.isGeneratedByTheJdk(name)
                || ClassLoader.getPlatformClassLoader().getResource(name.replace('.', '/') + ".class") != null;
    }
}
