package io.fleetpoint.coordinator.http;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.api.Report;
import io.fleetpoint.coordinator.relay.PeerResultClient;
import io.fleetpoint.coordinator.relay.RequestRelay;
import io.fleetpoint.coordinator.results.PayloadSource;
import io.fleetpoint.coordinator.results.ResultFile;
import io.fleetpoint.coordinator.results.ResultStore;
import io.fleetpoint.proto.Link;
import io.fleetpoint.proto.Text;
import io.vertx.core.Future;
import io.vertx.core.file.OpenOptions;
import io.vertx.core.http.HttpServerResponse;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends stored files as they are, no faster than they are read, and with no thread of their own. */
public final class Downloads {
    private static final int CHUNK_BYTES = 64 << 10;

    private final String nodeId;
    private final ResultStore store;
    private final PeerResultClient peers;

    public Downloads(String nodeId, ResultStore store, PeerResultClient peers) {
        this.nodeId = nodeId;
        this.store = store;
        this.peers = peers;
    }

    /** One agent's heap dump or recording, from this node or from the one that has it. */
    Future<Void> send(HttpCall call, OperationView operation, Report report) {
        Report.AgentResult result = choose(operation, report, call.query().get("agent"));
        ResultFile file = ResultFile.payload(Long.parseLong(operation.id()), result.instanceId());
        String node = requireNonNull(result.payloadNode());
        String name = result.name().replaceAll("[^A-Za-z0-9_.-]", "_") + "-" + operation.id()
                + (operation.type().equals("jfr") ? ".jfr" : ".hprof");
        HttpServerResponse response = call.routing().response();
        response.headersEndHandler(head -> {
            if (response.getStatusCode() == 200) {
                response.putHeader("Content-Disposition", "attachment; filename=\"" + name + "\"");
                if (result.facts().get("sha256") instanceof String sum && sum.matches("\\p{XDigit}{64}")) {
                    response.putHeader(Link.CHECKSUM_HEADER, sum);
                }
            }
        });
        if (node.equals(nodeId)) {
            return sendOwn(call, file);
        }
        return peers.ask(node, file, answer -> RequestRelay.copy(answer, response))
                .recover(failure -> Future.failedFuture(new ProblemException(
                        503, "the file is only on node " + node + ", which cannot be read; try again when it is back")))
                .compose(copying -> copying);
    }

    private static Report.AgentResult choose(OperationView operation, Report report, @Nullable String agent) {
        List<Report.AgentResult> results = report.select(operation.id(), agent);
        List<Report.AgentResult> stored =
                results.stream().filter(result -> result.payloadNode() != null).toList();
        if (stored.isEmpty()) {
            throw new ProblemException(
                    409,
                    "operation " + operation.id() + " stored no file"
                            + results.stream()
                                    .findFirst()
                                    .map(first ->
                                            ": " + first.name() + ": " + Text.oneLine(PayloadSource.whyNone(first)))
                                    .orElse(""));
        }
        if (stored.size() > 1) {
            throw new ProblemException(
                    400,
                    "operation " + operation.id() + " has a file for each agent; name one of " + Report.names(stored));
        }
        return stored.get(0);
    }

    Future<?> sendToPeer(HttpCall call) {

        try {
            return sendOwn(call, ResultFile.parse(call.path("id"), call.path("file")));
        } catch (IllegalArgumentException e) {
            throw new ProblemException(400, String.valueOf(e.getMessage()));
        }
    }

    /** Avoids Vert.x's own sendFile, which would read the disk on the loop. */
    private Future<Void> sendOwn(HttpCall call, ResultFile file) {
        return Future.fromCompletionStage(store.written(file), call.context())
                .map(path -> path.orElseThrow(
                        () -> new ProblemException(410, "the result " + file.path() + " is no longer stored")))
                .compose(path -> sendFile(call, path, "application/octet-stream"));
    }

    static Future<Void> sendFile(HttpCall call, Path path, String contentType) {
        return call.routing()
                .vertx()
                .fileSystem()
                .open(path.toString(), new OpenOptions().setWrite(false).setCreate(false))
                .compose(content -> content.size()
                        .compose(size -> content.setReadBufferSize(CHUNK_BYTES)
                                .pipe()
                                .endOnFailure(false)
                                .to(call.routing()
                                        .response()
                                        .putHeader("Content-Length", Long.toString(size))
                                        .putHeader("Content-Type", contentType)))
                        .eventually(content::close));
    }
}
