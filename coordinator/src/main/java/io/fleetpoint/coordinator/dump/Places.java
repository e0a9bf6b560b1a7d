package io.fleetpoint.coordinator.dump;

import io.fleetpoint.proto.dump.CallStack;
import io.fleetpoint.proto.dump.Dump;
import io.fleetpoint.proto.dump.DumpedThread;
import io.fleetpoint.proto.dump.Frame;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The stacks of one dump, each read once. */
final class Places {
    private final Dump dump;
    private final List<Place.Step> steps;
    private final Map<Integer, Place> places = new HashMap<>();

    /** {@code reader} may remember frames from other dumps. */
    Places(Dump dump, Function<Frame, Place.Step> reader) {
        this.dump = dump;
        this.steps = dump.getFramesList().stream().map(reader).toList();
    }

    Place of(DumpedThread thread) {
        return places.computeIfAbsent(thread.getStack(), index -> {
            CallStack stack = dump.getStacks(index);
            return Place.of(stack.getFramesList().stream().map(steps::get).toList(), stack.getTruncated());
        });
    }
}
