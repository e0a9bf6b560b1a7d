package io.fleetpoint.coordinator.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An RFC 9457 error.
 *
 * @param id the operation that it is about, if one exists
 * @param verdict on a refused renewal: {@code broken} if the hold is known not to be whole, {@code
 *     unconfirmed} if an agent was silent, in which case the earlier promise stands and a retry may succeed
 * @param waited for a pause that was aborted, the work that waited at its gates meanwhile
 * @param refused and the work that was turned away
 */
public record Problem(
        String title,
        int status,
        String detail,
        @Nullable String id,
        @Nullable Verdict verdict,
        @Nullable List<StragglerView> stragglers,
        @Nullable Long waited,
        @Nullable Long refused) {

    public static Problem of(int status, String detail) {
        return new Problem(titleOf(status), status, detail, null, null, null, null, null);
    }

    public Problem about(long operationId) {
        return new Problem(title, status, detail, Long.toString(operationId), verdict, stragglers, waited, refused);
    }

    public Problem withVerdict(Verdict holdVerdict) {
        return new Problem(title, status, detail, id, holdVerdict, stragglers, waited, refused);
    }

    public Problem withStragglers(List<StragglerView> late) {
        return new Problem(title, status, detail, id, verdict, late, waited, refused);
    }

    public Problem withWork(long waitedAtGates, long refusedAtGates) {
        return new Problem(title, status, detail, id, verdict, stragglers, waitedAtGates, refusedAtGates);
    }

    private static String titleOf(int status) {
        return switch (status) {
            case 400 -> "Bad Request";
            case 401 -> "Unauthorized";
            case 403 -> "Forbidden";
            case 404 -> "Not Found";
            case 405 -> "Method Not Allowed";
            case 409 -> "Conflict";
            case 410 -> "Gone";
            case 413 -> "Content Too Large";
            case 415 -> "Unsupported Media Type";
            case 422 -> "Unprocessable Content";
            case 429 -> "Too Many Requests";
            case 503 -> "Service Unavailable";
            case 507 -> "Insufficient Storage";
            default -> "Error";
        };
    }
}
