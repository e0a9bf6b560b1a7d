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

    static final class OnAsyncTask {
        private OnAsyncTask() {}

        @Advice.OnMethodEnter
        static void enter(@Advice.Argument(value = 0, readOnly = false) Runnable task) {
            task = Bridge.installed.carryRequest(task);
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

    static final class OnBorrow {
        private OnBorrow() {}

        @Advice.OnMethodEnter
        static @Nullable Object enter(@Advice.This Object source, @Advice.Origin("#m") String method) throws Exception {
            return Bridge.installed.enterBorrow(source, method);
        }

        @Advice.OnMethodExit(onThrowable = Throwable.class)
        static void leave(
                @Advice.Enter @Nullable Object entered,
                @Advice.Origin("#r") String declaredType,
                @Advice.Return(readOnly = false, typing = Assigner.Typing.DYNAMIC) @Nullable Object connection) {
            if (entered != null) {
                connection = Bridge.installed.leaveBorrow(entered, connection, declaredType);
            }
        }
    }

    static final class OnAsyncBorrow {
        private OnAsyncBorrow() {}

        @Advice.OnMethodEnter
        static void enter(@Advice.Origin("#t\\##m") String method) {
            Bridge.installed.enterAsyncBorrow(method);
        }
    }

    static final class OnClose {
        private OnClose() {}

        @Advice.OnMethodEnter
        static @Nullable AutoCloseable enter(@Advice.This Object connection) {
            return Bridge.installed.enterClose(connection);
        }

        @Advice.OnMethodExit(onThrowable = Throwable.class)
        static void leave(@Advice.Enter @Nullable AutoCloseable borrowed) throws Exception {
            if (borrowed != null) {
                borrowed.close();
            }
        }
    }

    static final class OnNewPool {
        private OnNewPool() {}

        @Advice.OnMethodExit
        static void leave(@Advice.This Object pool) {
            Bridge.installed.sawPool(pool);
        }
    }

    static final class OnTransactionManager {
        private OnTransactionManager() {}

        @Advice.OnMethodEnter
        static void enter(@Advice.This Object manager) {
            Bridge.installed.sawTransactionManager(manager);
        }
    }

    static final class OnHealth {
        private OnHealth() {}

        @Advice.OnMethodEnter
        static Object enter() {
            return Bridge.installed.enterHealth();
        }

        @Advice.OnMethodExit(onThrowable = Throwable.class)
        static void leave(
                @Advice.Enter Object entered,
                @Advice.This Object indicator,
                @Advice.Return(readOnly = false, typing = Assigner.Typing.DYNAMIC) @Nullable Object health,
                @Advice.Thrown(readOnly = false) @Nullable Throwable failure)
                throws Exception {
            Object instead = Bridge.installed.leaveHealth(entered, indicator, health);
            if (instead != null) {
                health = instead;
                failure = null;
            }
        }
    }
}
