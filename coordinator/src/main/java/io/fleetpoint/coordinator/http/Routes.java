package io.fleetpoint.coordinator.http;

import static io.fleetpoint.coordinator.http.Route.Input.BODY;
import static io.fleetpoint.coordinator.http.Route.Input.NONE;
import static io.fleetpoint.coordinator.http.Route.Input.OPEN_QUERY;
import static io.fleetpoint.coordinator.http.Route.Input.STREAM;
import static io.vertx.core.http.HttpMethod.DELETE;
import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.POST;
import static io.vertx.core.http.HttpMethod.PUT;

import io.fleetpoint.coordinator.relay.Neighbours;
import io.fleetpoint.coordinator.results.PeerFiles;
import io.fleetpoint.proto.Link;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;

/** Every route that the server has. One that is not marked for the leader is answered by the node that gets it. */
final class Routes {
    private Routes() {}

    static List<Route> of(Backend backend, Streamer streamer) {
        Reports reports = new Reports(backend.finder());
        NodeRoutes node = new NodeRoutes(backend);
        ClusterRoutes cluster = new ClusterRoutes(backend);
        AgentRoutes agents = new AgentRoutes(backend);
        OperationRoutes operations = new OperationRoutes(reports);
        PauseRoutes pauses = new PauseRoutes(reports);
        ResultRoutes results = new ResultRoutes(reports, backend, streamer);
        StaleAgents stale = new StaleAgents(backend, streamer);
        List<String> none = List.of();
        List<String> wait = List.of("wait");
        return List.of(
                new Route(POST, "/v1/pauses", none, BODY, atLeader(pauses::begin)),
                new Route(POST, "/v1/pauses/{id}/renew", none, NONE, atLeader(pauses::renew)),
                new Route(POST, "/v1/pauses/{id}/release", none, NONE, atLeader(pauses::release)),
                new Route(POST, "/v1/operations", wait, BODY, atLeader(operations::submit)),
                new Route(
                        GET,
                        "/v1/operations",
                        List.of("state", "type", "limit", "cursor"),
                        NONE,
                        atLeader(operations::list)),
                new Route(GET, "/v1/operations/{id}", wait, NONE, atLeader(operations::get)),
                new Route(DELETE, "/v1/operations/{id}", none, NONE, atLeader(operations::cancel)),
                new Route(GET, "/v1/operations/{id}/result", ResultRoutes.QUERY, NONE, results::get),
                new Route(
                        POST, "/v1/thread-dumps", ResultRoutes.DUMP_QUERY, OPEN_QUERY, atLeader(results::dumpThreads)),
                new Route(
                        POST,
                        "/v1/hooks/alertmanager",
                        List.of("labels", "cooldown"),
                        BODY,
                        atLeader(new AlertHook()::receive)),
                new Route(GET, "/v1/agents", List.of("selector", "stale"), NONE, stale.or(atLeader(agents::list))),
                new Route(DELETE, "/v1/agents/{name}", none, NONE, atLeader(agents::forget)),
                new Route(GET, Link.PATH, none, STREAM, agents::connect),
                new Route(PUT, Link.RESULTS_PATH + "{id}/{instance}", none, STREAM, agents::upload),
                new Route(GET, "/v1/events", none, NONE, new EventStreams(backend)::open),
                new Route(GET, "/v1/cluster", none, NONE, cluster::show),
                new Route(POST, "/v1/cluster/step-down", none, NONE, atLeader(cluster::stepDown)),
                new Route(POST, "/v1/cluster/nodes/{id}/replace", none, NONE, atLeader(cluster::replace)),
                new Route(PUT, Neighbours.ANNOUNCE_PATH, none, BODY, cluster::announce),
                new Route(GET, PeerFiles.PATH + "{id}/{file}", none, NONE, Downloads::sendToPeer),
                new Route(GET, "/metrics", none, NONE, node::metrics),
                new Route(GET, "/healthz", none, NONE, node::alive),
                new Route(GET, "/readyz", none, NONE, node::ready),
                new Route(GET, "/openapi.yaml", none, NONE, node::specification),
                new Route(GET, "/", none, NONE, node::index));
    }

    private static Function<Call, Future<?>> atLeader(Function<Call, Future<?>> handler) {
        return call -> call.atLeader(handler);
    }
}
