package io.fleetpoint.agent.internal.operation;

import java.lang.management.ManagementFactory;
import java.util.Arrays;
import javax.management.JMException;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** HotSpot's {@code jcmd} commands, called in-process. This starts the platform MBean server, so only an operation may use it. */
final class DiagnosticCommands {
    private DiagnosticCommands() {}

    /** Takes the command's name, such as {@code GC.run}, and returns what it printed. */
    static String run(String command, String... arguments) throws JMException {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
        // Whether a command takes arguments differs between JDKs.
        MBeanOperationInfo info = Arrays.stream(server.getMBeanInfo(commands).getOperations())
                .filter(candidate -> command.equals(candidate.getDescriptor().getFieldValue("dcmd.name")))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("this JVM has no diagnostic command " + command));
        Object printed = info.getSignature().length == 0
                ? server.invoke(commands, info.getName(), new Object[0], new String[0])
                : server.invoke(
                        commands, info.getName(), new Object[] {arguments}, new String[] {String[].class.getName()});
        return printed == null ? "" : printed.toString();
    }
}
