package io.fleetpoint.integrations.webapp;

import com.zaxxer.hikari.HikariDataSource;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Semaphore;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;

/** A web application that knows nothing of Fleetpoint. It writes each request's query to a ledger. */
@WebServlet(value = "/*", asyncSupported = true, loadOnStartup = 1)
public final class ShopServlet extends HttpServlet {
    private final Map<String, DataSource> sources = new HashMap<>();
    private final Semaphore finish = new Semaphore(0);
    private volatile AsyncContext unanswered;

    @Override
    public void init() {
        JdbcDataSource driver = new JdbcDataSource();
        driver.setUrl("jdbc:h2:mem:shop;DB_CLOSE_DELAY=-1");
        HikariDataSource hikari = new HikariDataSource();
        hikari.setDataSource(driver);
        hikari.setMaximumPoolSize(1);
        var tomcat = new org.apache.tomcat.jdbc.pool.DataSource();
        tomcat.setDataSource(driver);
        sources.putAll(Map.of("/driver", driver, "/hikari", hikari, "/tomcat", tomcat));
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String id = request.getQueryString();
        switch (request.getPathInfo()) {
            case "/healthz" -> response.getWriter().print("up");
            case "/healthz/answer" -> unanswered.complete();
            case "/later" -> {
                unanswered = request.startAsync();
                write(id);
            }
            case "/healthz/finish" -> finish.release();
            case "/overdue" -> {
                AsyncContext async = request.startAsync();
                async.setTimeout(1);
                async.start(finish::acquireUninterruptibly);
            }
            case "/place" -> placeOrder(id);
            default -> response.getWriter().print(session(sources.get(request.getPathInfo()), id));
        }
    }

    private static void placeOrder(String id) throws IOException {
        write(id);
    }

    private static int session(DataSource source, String id) throws IOException {
        try (Connection connection = source.getConnection();
                PreparedStatement query = connection.prepareStatement("select session_id()");
                ResultSet row = query.executeQuery()) {
            write(id);
            row.next();
            return row.getInt(1);
        } catch (SQLException e) {
            throw new IOException(e);
        }
    }

    private static void write(String id) throws IOException {
        Files.writeString(Path.of(System.getProperty("ledger")), id + "\n", StandardOpenOption.APPEND);
    }
}
