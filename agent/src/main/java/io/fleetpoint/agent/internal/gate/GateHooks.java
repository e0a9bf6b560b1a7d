package io.fleetpoint.agent.internal.gate;

import io.fleetpoint.agent.Gate;
import java.util.List;

/** The hooks of one gate at one moment, each kind in the order it was added. */
public record GateHooks(
        String gate,
        List<Gate.Hook> prepare,
        List<Gate.Hook> onClosing,
        List<Gate.Hook> onPause,
        List<Gate.ResumeHook> onResume) {}
