package dev.sarissa.cli;

import dev.sarissa.sql.value.Texts;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOPLogger;
import org.slf4j.helpers.NOP_FallbackServiceProvider;

/** The command's log: each of Sarissa's warnings as one line on standard error, and nothing from other libraries. */
public final class Warnings extends NOP_FallbackServiceProvider {
    @Override
    public ILoggerFactory getLoggerFactory() {
        return name -> name.startsWith("dev.sarissa.") ? new Printer() : NOPLogger.NOP_LOGGER;
    }

    private static final class Printer extends LegacyAbstractLogger {
        private static final long serialVersionUID = 1;

        @Override
        protected void handleNormalizedLoggingCall(
                Level level, @Nullable Marker marker, String pattern, Object[] values, @Nullable Throwable cause) {
            String text = MessageFormatter.basicArrayFormat(pattern, values)
                    + (cause == null ? "" : " (" + cause.getMessage() + ")");
            System.err.println("warning: " + Texts.printable(Failure.withoutSecrets(text)));
        }

        @Override
        protected @Nullable String getFullyQualifiedCallerName() {
            return null;
        }

        @Override
        public boolean isTraceEnabled() {
            return false;
        }

        @Override
        public boolean isDebugEnabled() {
            return false;
        }

        @Override
        public boolean isInfoEnabled() {
            return false;
        }

        @Override
        public boolean isWarnEnabled() {
            return true;
        }

        @Override
        public boolean isErrorEnabled() {
            return true;
        }
    }
}
