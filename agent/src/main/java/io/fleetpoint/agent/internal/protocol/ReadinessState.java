package io.fleetpoint.agent.internal.protocol;

import io.fleetpoint.proto.link.Readiness;
import java.util.concurrent.TimeUnit;

/** Whether a rolling step has taken the worker out of rotation. */
final class ReadinessState {
    private static final long LONGEST_MILLIS = TimeUnit.HOURS.toMillis(1);

    private long step;
    private boolean restored;
    private long sinceNanos;
    private long withdrawnNanos;

    void obey(Readiness command, long nowNanos) {
        if (command.getStep() < step || (command.getStep() == step && restored)) {
            return;
        }
        step = command.getStep();
        restored = command.getWithdrawMillis() <= 0;
        sinceNanos = nowNanos;
        withdrawnNanos = TimeUnit.MILLISECONDS.toNanos(Math.min(LONGEST_MILLIS, command.getWithdrawMillis()));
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
