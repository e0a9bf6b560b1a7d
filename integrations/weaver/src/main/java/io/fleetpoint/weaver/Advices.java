package io.fleetpoint.weaver;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.implementation.bytecode.assign.Assigner;
import org.jspecify.annotations.Nullable;

/** The code that is copied into woven methods. */
@SuppressWarnings({"unused", "UnusedVariable"}) // Assigning to a parameter changes the woven method's outcome.
final class Advices {
    private Advices() {}

    @Retention(RetentionPolicy.RUNTIME)
    @interface GateName {}

    static final class OnMethod {
        private OnMethod() {}

        @Advice.OnMethodEnter
        static AutoCloseable enter(@GateName String gate) {
            return Bridge.installed.enterMethod(gate);
        }

        @Advice.OnMethodExit(onThrowable = Throwable.class)
        static void leave(@Advice.Enter AutoCloseable pass) throws Exception {
            pass.close();
        }
    }

    static final class OnRequest {
        private OnRequest() {}

        @Advice.OnMethodEnter(skipOn = Boolean.class)
        static @Nullable Object enter(@Advice.Argument(0) Object request, @Advice.Argument(1) Object response) {
            return Bridge.installed.enterRequest(request, response);
        }

        @Advice.OnMethodExit(onThrowable = Throwable.class)
        static void leave(
                @Advice.Enter @Nullable Object entered, @Advice.Thrown(readOnly = false) @Nullable Throwable failure) {
            if (entered != null) {
                failure = Bridge.installed.leaveRequest(entered, failure);
            }
        }
    }

    static final class OnNarrowBorrow {
        private OnNarrowBorrow() {}

        @Advice.OnMethodEnter
        static void enter(@Advice.This Object dataSource) {
            Bridge.installed.enterNarrowBorrow(dataSource);
        }
    }

    static final class OnBorrow {
        private OnBorrow() {}

        @Advice.OnMethodEnter
        static @Nullable Object enter(@Advice.This Object dataSource) throws Exception {
            return Bridge.installed.enterBorrow(dataSource);
        }

        @Advice.OnMethodExit(onThrowable = Throwable.class)
        static void leave(
                @Advice.Enter @Nullable Object entered,
                @Advice.Return(readOnly = false, typing = Assigner.Typing.DYNAMIC) @Nullable Object connection) {
            if (entered != null) {
                connection = Bridge.installed.leaveBorrow(entered, connection);
            }
        }
    }
}
