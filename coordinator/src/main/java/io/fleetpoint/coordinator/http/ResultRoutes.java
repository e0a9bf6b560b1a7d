package io.fleetpoint.coordinator.http;

import io.fleetpoint.coordinator.api.OperationRequest;
import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.api.Problem;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.api.Receipt;
import io.fleetpoint.coordinator.api.Report;
import io.fleetpoint.coordinator.api.StragglerView;
import io.fleetpoint.coordinator.core.Reply;
import io.fleetpoint.coordinator.core.Request;
import io.fleetpoint.coordinator.core.catalogue.Specs;
import io.fleetpoint.coordinator.dump.DumpResult;
import io.fleetpoint.coordinator.results.ResultFile;
import io.fleetpoint.proto.Text;
import io.vertx.core.Future;
import io.vertx.core.file.OpenOptions;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Operations' results, and the thread dump that is taken and read in one request. */
final class ResultRoutes {
    /** Any other query parameter of a thread dump is one of the operation's {@code params}. */
    static final List<String> DUMP_QUERY = List.of("selector", "format", "agent", "mode", "gates", "within", "reason");

    private static final String THREAD_DUMP = "thread-dump";
    private static final String JSON = "json";
    private static final int CHUNK_BYTES = 64 << 10;

    private final Reports reports;
    private final Backend backend;
    private final Streamer streamer;

    ResultRoutes(Reports reports, Backend backend, Streamer streamer) {
        this.reports = reports;
        this.backend = backend;
        this.streamer = streamer;
    }

    /** An ended operation never changes, so only one that has not ended here is a question for the leader. */
    Future<?> get(Call call) {
        String id = call.path("id");
        Optional<Reply.Found> ended = ended(id);
        return ended.isPresent()
                ? send(call, ended.get())
                : call.atLeader(here ->
                        here.ask(new Request.Get(id, 0), Reply.Found.class).compose(found -> send(here, found)));
    }

    Future<?> sendToPeer(Call call) {
        call.requirePeer();
        ResultFile file;
        try {
            file = ResultFile.parse(call.path("id"), call.path("file"));
        } catch (IllegalArgumentException e) {
            throw new ProblemException(400, String.valueOf(e.getMessage()));
        }
        // Not sendFile, which would read the disk on the loop.
        return Future.fromCompletionStage(backend.results().written(file), call.context())
                .map(path -> path.orElseThrow(() -> new ProblemException(410, file.path() + " is not stored here")))
                .compose(path -> call.routing()
                        .vertx()
                        .fileSystem()
                        .open(path.toString(), new OpenOptions().setWrite(false).setCreate(false)))
                .compose(content -> content.setReadBufferSize(CHUNK_BYTES)
                        .pipe()
                        .endOnFailure(false)
                        .to(call.routing()
                                .response()
                                .setChunked(true)
                                .putHeader("Content-Type", "application/octet-stream"))
                        .eventually(content::close));
    }

    private Optional<Reply.Found> ended(String id) {
        return id.matches("[1-9]\\d{0,17}") ? backend.loop().core().ended(Long.parseLong(id)) : Optional.empty();
    }

    Future<?> dumpThreads(Call call) {
        Query query = call.query();
        // A mistyped format must not cost the fleet a dump.
        var unused = DumpResult.contentType(query.get("format", JSON));
        String gates = query.get("gates");
        OperationRequest request = new OperationRequest(
                THREAD_DUMP,
                query.get("selector"),
                query.get("mode"),
                gates == null ? null : List.of(gates.split(",", -1)),
                null,
                query.except(DUMP_QUERY),
                null,
                null,
                query.get("within"),
                query.get("reason"));
        Request submit = new Request.Submit(
                Specs.of(request, call.requestedBy()), call.idempotencyKey(), Query.LONGEST_WAIT.toMillis());
        return call.ask(submit, Reply.Found.class).compose(found -> {
            OperationView operation = found.operation();
            call.locate(operation.id());
            if (operation.ended() && !List.of("succeeded", "partial").contains(operation.state())) {
                throw noResult(operation);
            }
            return send(call, found);
        });
    }

    private Future<Void> send(Call call, Reply.Found found) {
        OperationView operation = found.operation();
        if (!operation.ended()) {
            throw problem(
                    409,
                    operation,
                    "operation " + operation.id() + " is " + operation.state() + ", and has no result until it ends");
        }
        String format = call.query().get("format", JSON);
        String agent = call.query().get("agent");
        if (operation.type().equals(THREAD_DUMP)) {
            String contentType = DumpResult.contentType(format);
            long id = Long.parseLong(operation.id());
            return report(call, found)
                    .compose(report -> streamer.send(
                            call,
                            contentType,
                            out -> DumpResult.write(
                                    operation,
                                    report,
                                    result -> backend.finder().payload(id, result),
                                    format,
                                    agent,
                                    out)));
        }
        if (!format.equals(JSON)) {
            throw problem(
                    400,
                    operation,
                    "the result of a " + operation.type() + " comes only as json, not " + Text.quote(format));
        }
        if (operation.type().equals("pause")) {
            return reports.orNothing(call, found)
                    .compose(report -> call.answer(200, Receipt.of(operation, narrow(operation, report, agent))));
        }
        return report(call, found).compose(report -> call.answer(200, narrow(operation, report, agent)));
    }

    private Future<Report> report(Call call, Reply.Found found) {
        OperationView operation = found.operation();
        if (found.report() == null) {
            throw noResult(operation);
        }
        return reports.of(call, found)
                .map(report -> report.orElseThrow(() ->
                        problem(410, operation, "the result of operation " + operation.id() + " is no longer stored")));
    }

    private static Report narrow(OperationView operation, Report report, @Nullable String agent) {
        if (agent == null) {
            return report;
        }
        Report own = new Report(
                only(report.agents(), Report.AgentResult::name, agent),
                only(report.accounts(), Receipt.AgentReceipt::name, agent),
                only(report.ignored(), Receipt.Ignored::name, agent),
                only(report.stragglers(), StragglerView::agent, agent));
        if (own.equals(Report.EMPTY)) {
            throw problem(
                    404,
                    operation,
                    "operation " + operation.id() + " has no result from an agent named " + Text.quote(agent));
        }
        return own;
    }

    private static <T> List<T> only(List<T> entries, Function<T, String> name, String agent) {
        return entries.stream().filter(entry -> name.apply(entry).equals(agent)).toList();
    }

    private static ProblemException noResult(OperationView operation) {
        String error = operation.error();
        return problem(
                409,
                operation,
                error != null
                        ? error
                        : "operation " + operation.id() + " ended as " + operation.state() + ", with no result");
    }

    private static ProblemException problem(int status, OperationView operation, String detail) {
        return new ProblemException(Problem.of(status, detail).about(Long.parseLong(operation.id())));
    }
}
