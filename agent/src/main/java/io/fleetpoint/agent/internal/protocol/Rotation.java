package io.fleetpoint.agent.internal.protocol;

import io.fleetpoint.proto.link.Readiness;
import java.util.concurrent.TimeUnit;

/** Whether a rolling step has taken the worker out of rotation. */
final class Rotation {
    private static final long LONGEST_MILLIS = TimeUnit.HOURS.toMillis(1);

    private long step;
    private boolean restored;
    private long sinceNanos;
    private long withdrawnNanos;

    void obey(Readiness readiness, long nowNanos) {
        if (readiness.getStep() < step || (readiness.getStep() == step && restored)) {
            return;
        }
        step = readiness.getStep();
        restored = readiness.getWithdrawMillis() <= 0;
        sinceNanos = nowNanos;
        withdrawnNanos = TimeUnit.MILLISECONDS.toNanos(Math.min(LONGEST_MILLIS, readiness.getWithdrawMillis()));
    }

    boolean isReady(long nowNanos) {
        return withdrawnNanos <= 0 || nowNanos - sinceNanos >= withdrawnNanos;
    }

    void forgetCluster() {
        step = 0;
        restored = false;
        withdrawnNanos = 0;
    }
}
