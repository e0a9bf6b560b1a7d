package io.fleetpoint.coordinator.http;

import static io.fleetpoint.coordinator.http.Route.Input.JSON;
import static io.fleetpoint.coordinator.http.Route.Input.NONE;
import static io.fleetpoint.coordinator.http.Route.Input.OPEN_QUERY;
import static io.fleetpoint.coordinator.http.Route.Input.STREAM;
import static io.vertx.core.http.HttpMethod.DELETE;
import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.POST;
import static io.vertx.core.http.HttpMethod.PUT;

import io.fleetpoint.proto.Link;
import java.util.List;

/** Every route that the server has. */
final class Routes {
    private Routes() {}

    static List<Route> of(Backend backend, Streamer streamer) {
        Reports reports = new Reports(backend.results());
        NodeRoutes node = new NodeRoutes(backend);
        AgentRoutes agents = new AgentRoutes(backend);
        OperationRoutes operations = new OperationRoutes(reports);
        PauseRoutes pauses = new PauseRoutes(reports);
        ResultRoutes results = new ResultRoutes(reports, backend.results(), streamer);
        List<String> none = List.of();
        List<String> wait = List.of("wait");
        return List.of(
                new Route(POST, "/v1/pauses", none, JSON, pauses::begin),
                new Route(POST, "/v1/pauses/{id}/renew", none, NONE, pauses::renew),
                new Route(POST, "/v1/pauses/{id}/release", none, NONE, pauses::release),
                new Route(POST, "/v1/operations", wait, JSON, operations::submit),
                new Route(GET, "/v1/operations", List.of("state", "type", "limit", "cursor"), NONE, operations::list),
                new Route(GET, "/v1/operations/{id}", wait, NONE, operations::get),
                new Route(DELETE, "/v1/operations/{id}", none, NONE, operations::cancel),
                new Route(GET, "/v1/operations/{id}/result", List.of("format", "agent"), NONE, results::get),
                new Route(POST, "/v1/thread-dumps", ResultRoutes.DUMP_QUERY, OPEN_QUERY, results::dumpThreads),
                new Route(GET, "/v1/agents", List.of("selector"), NONE, agents::list),
                new Route(DELETE, "/v1/agents/{name}", none, NONE, agents::forget),
                new Route(GET, Link.PATH, none, STREAM, agents::connect),
                new Route(PUT, Link.RESULTS_PATH + "{id}/{instance}", none, STREAM, agents::upload),
                new Route(GET, "/v1/cluster", none, NONE, node::cluster),
                new Route(GET, "/metrics", none, NONE, node::metrics),
                new Route(GET, "/healthz", none, NONE, node::alive),
                new Route(GET, "/readyz", none, NONE, node::ready),
                new Route(GET, "/openapi.yaml", none, NONE, node::specification),
                new Route(GET, "/", none, NONE, node::index));
    }
}
