package io.fleetpoint.coordinator.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AlertWebhookTest {
    private static final String HOOK = "/v1/hooks/alertmanager?labels=name=pod";

    @Test
    void aFiringAlertDumpsItsAgentOnceAndNoAlertCanWidenTheSelector(@TempDir Path folder) throws Exception {
        try (TestServer server = new TestServer(folder);
                FakeAgent agent = FakeAgent.join(server, "billing-1")) {
            String body = notification(
                    alert("firing", "'pod': 'billing-1'"),
                    alert("firing", "'pod': 'billing-1'"),
                    alert("resolved", "'pod': 'billing-2'"),
                    alert("firing", "'pod': 'x,name!=y'"),
                    alert("firing", "'job': 'node'"));

            TestServer.Answer first = server.post(HOOK, body).expect(202);
            TestServer.Answer second = server.post(HOOK, body).expect(202);

            assertThat(first.json().get("dumps").findValuesAsText("selector")).containsExactly("name=billing-1");
            assertThat(first.json().get("skipped").toString())
                    .contains("must be 1 to 128", "an alert has no label pod");
            assertThat(Long.toString(agent.nextRun().getOperationId())).isEqualTo(first.at("/dumps/0/id"));
            assertThat(server.get("/v1/operations/" + first.at("/dumps/0/id")).at("/reason"))
                    .isEqualTo("alert SlowRequests");
            assertThat(second.json().get("dumps")).isEmpty();
            assertThat(second.text()).contains("was dumped less than 5m ago");
            assertThat(server.post(HOOK + "&cooldown=0s", body).json().get("dumps"))
                    .hasSize(1);
            assertThat(server.post(HOOK, "{'text': 'hello'}").problem(400)).contains("no alerts");
        }
    }

    /** Every field of version 4 of the webhook. */
    private static String notification(String... alerts) {
        return "{'version': '4', 'groupKey': '{}:{}', 'truncatedAlerts': 0, 'status': 'firing', 'receiver':"
                + " 'fleetpoint', 'groupLabels': {}, 'commonLabels': {}, 'commonAnnotations': {}, 'externalURL':"
                + " 'http://alerts.test', 'alerts': ["
                + String.join(",", alerts) + "]}";
    }

    private static String alert(String status, String label) {
        return "{'status': '" + status + "', 'labels': {'alertname': 'SlowRequests', " + label + "}, 'annotations':"
                + " {}, 'startsAt':"
                + " '2030-01-01T00:00:00Z',"
                + " 'endsAt':"
                + " '0001-01-01T00:00:00Z',"
                + " 'generatorURL': '',"
                + " 'fingerprint':"
                + " 'ab12'}";
    }
}
