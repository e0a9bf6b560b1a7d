package io.fleetpoint.system.programs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fleetpoint.agent.Fleetpoint;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** The action {@code note}, which is its own oracle: each run appends its token and part to the worker's file. */
final class NoteAction {
    private NoteAction() {}

    static void offer(Fleetpoint agent, String worker) throws IOException {
        OutputStream notes = new FileOutputStream(worker + ".notes", true);
        agent.action("note", call -> {
            notes.write((call.params().get("token") + "/" + call.part() + "\n").getBytes(UTF_8));
            return "noted by " + worker;
        });
    }
}
