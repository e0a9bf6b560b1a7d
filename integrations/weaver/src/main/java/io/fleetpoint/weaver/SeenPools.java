package io.fleetpoint.weaver;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The pools of this JVM, held weakly so that an undeployed application can go. */
final class SeenPools {
    private static final class Seen extends WeakReference<DataSource> {
        volatile boolean hasLent;

        Seen(DataSource pool) {
            super(pool);
        }
    }

    private final List<Seen> pools = new CopyOnWriteArrayList<>();

    /** A pool may fill itself long before its first borrow. */
    void built(DataSource pool) {
        add(pool);
    }

    /** Returns whether this is the pool's first borrow, by which its settings are final. */
    boolean lends(DataSource pool) {
        Seen seen = find(pool);
        if (seen != null && seen.hasLent) {
            return false;
        }
        add(pool).hasLent = true;
        return true;
    }

    List<DataSource> all() {
        List<DataSource> live = new ArrayList<>();
        for (Seen seen : pools) {
            DataSource pool = seen.get();
            if (pool != null) {
                live.add(pool);
            }
        }
        return live;
    }

    private synchronized Seen add(DataSource pool) {
        pools.removeIf(seen -> seen.refersTo(null));
        Seen seen = find(pool);
        if (seen == null) {
            seen = new Seen(pool);
            pools.add(seen);
        }
        return seen;
    }

    private @Nullable Seen find(DataSource pool) {
        for (Seen seen : pools) {
            if (seen.refersTo(pool)) {
                return seen;
            }
        }
        return null;
    }
}
