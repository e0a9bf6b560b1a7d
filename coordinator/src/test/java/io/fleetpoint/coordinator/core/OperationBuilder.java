package io.fleetpoint.coordinator.core;

import io.fleetpoint.coordinator.api.OperationRequest;
import io.fleetpoint.coordinator.core.catalogue.Specs;
import io.fleetpoint.coordinator.log.Spec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Builds an operation's request; on all agents unless told otherwise. */
final class OperationBuilder {
    private final String type;
    private final Map<String, String> params = new HashMap<>();
    private String selector = "*";
    private String mode;
    private String priority;
    private String dedupKey;
    private String within;
    private List<String> gates;
    private OperationRequest.Rolling rolling;

    private OperationBuilder(String type) {
        this.type = type;
    }

    static OperationBuilder of(String type) {
        return new OperationBuilder(type);
    }

    static OperationBuilder action(String name) {
        return of("action").param("name", name);
    }

    OperationBuilder param(String name, String value) {
        params.put(name, value);
        return this;
    }

    OperationBuilder selector(String value) {
        selector = value;
        return this;
    }

    OperationBuilder gates(String... names) {
        gates = List.of(names);
        return this;
    }

    OperationBuilder mode(String value) {
        mode = value;
        return this;
    }

    OperationBuilder priority(String value) {
        priority = value;
        return this;
    }

    OperationBuilder dedupKey(String value) {
        dedupKey = value;
        return this;
    }

    OperationBuilder within(String value) {
        within = value;
        return this;
    }

    OperationBuilder rolling(String settle, int maxFailures) {
        rolling = new OperationRequest.Rolling(1, null, settle, maxFailures);
        return this;
    }

    OperationRequest request() {
        return new OperationRequest(type, selector, mode, gates, priority, params, rolling, dedupKey, within, null);
    }

    Spec spec() {
        return Specs.of(request(), "test");
    }
}
