package io.fleetpoint.coordinator.core;

import io.fleetpoint.coordinator.api.OperationRequest;
import io.fleetpoint.coordinator.core.catalogue.Specs;
import io.fleetpoint.coordinator.log.Spec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Builds an operation's request; on all agents unless told otherwise. */
final class Ask {
    private final String type;
    private final Map<String, String> params = new HashMap<>();
    private String selector = "*";
    private String mode;
    private String priority;
    private String dedupKey;
    private String within;
    private List<String> gates;
    private OperationRequest.Rolling rolling;

    private Ask(String type) {
        this.type = type;
    }

    static Ask of(String type) {
        return new Ask(type);
    }

    static Ask action(String name) {
        return of("action").param("name", name);
    }

    Ask param(String name, String value) {
        params.put(name, value);
        return this;
    }

    Ask selector(String value) {
        selector = value;
        return this;
    }

    Ask gates(String... names) {
        gates = List.of(names);
        return this;
    }

    Ask mode(String value) {
        mode = value;
        return this;
    }

    Ask priority(String value) {
        priority = value;
        return this;
    }

    Ask dedupKey(String value) {
        dedupKey = value;
        return this;
    }

    Ask within(String value) {
        within = value;
        return this;
    }

    Ask rolling(String settle, int maxFailures) {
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
