package io.fleetpoint.agent;

import java.util.Map;

/** What an {@link Action} was asked to do. */
public interface ActionCall {
    String operationId();

    /** The caller's parameters, without those that Fleetpoint itself reads: name, parts and the timeouts. */
    Map<String, String> params();

    /** This call's part, from 1 to {@link #parts}. An action without parts is part 1 of 1 on every worker. */
    int part();

    int parts();
}
