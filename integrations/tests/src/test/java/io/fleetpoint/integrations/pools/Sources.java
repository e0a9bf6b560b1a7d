package io.fleetpoint.integrations.pools;

import com.alibaba.druid.pool.DruidDataSource;
import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import com.arjuna.ats.jta.TransactionManager;
import com.mchange.v2.c3p0.ComboPooledDataSource;
import com.zaxxer.hikari.HikariDataSource;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.narayana.NarayanaTransactionIntegration;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import javax.sql.DataSource;
import oracle.ucp.jdbc.PoolDataSource;
import oracle.ucp.jdbc.PoolDataSourceFactory;
import org.apache.commons.dbcp2.BasicDataSource;
import org.apache.commons.dbcp2.PoolableConnection;
import org.apache.commons.dbcp2.PoolableConnectionFactory;
import org.apache.commons.dbcp2.PoolingDataSource;
import org.apache.commons.pool2.impl.GenericObjectPool;
import org.h2.jdbcx.JdbcDataSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** Each kind of data source, by name. Every pool has three connections, and gives up on a borrow after 3 s. */
final class Sources {
    static final int SIZE = 3;

    private static final int TIMEOUT_MILLIS = 3000;
    private static final String DRIVER = Database.class.getName();

    private Sources() {}

    static Map<String, DataSource> all() throws Exception {
        Map<String, DataSource> all = new LinkedHashMap<>();
        all.put("hikari", hikari("hikari"));
        all.put("tomcat", tomcat());
        all.put("dbcp", dbcp());
        all.put("c3p0", c3p0());
        all.put("druid", druid());
        all.put("agroal", agroal());
        all.put("ucp", ucp());
        all.put("unknown", unknown());
        all.put("prefilled", prefilled());
        all.put("router", router("router"));
        all.put("lazyRouter", lazy(router("lazyRouter"), null));
        all.put("lazyReadOnly", lazy(hikari("lazyReadOnly"), tomcat()));
        all.put("transactionAware", new TransactionAwareDataSourceProxy(hikari("transactionAware")));
        all.put("plain", new PlainSource());
        PGSimpleDataSource postgres = new PGSimpleDataSource();
        postgres.setUrl("jdbc:postgresql://127.0.0.1:" + System.getProperty("postgres.port") + "/absent");
        all.put("postgres", postgres);
        JdbcDataSource xa = new JdbcDataSource();
        xa.setUrl("jdbc:h2:mem:xa");
        all.put("xa", new XaSource(xa));
        return all;
    }

    private static HikariDataSource hikari(String name) {
        HikariDataSource pool = new HikariDataSource();
        pool.setPoolName(name);
        pool.setJdbcUrl(Database.URL);
        pool.setMaximumPoolSize(SIZE);
        pool.setConnectionTimeout(TIMEOUT_MILLIS);
        return pool;
    }

    /** It has its connections before anything borrows one. */
    private static DataSource prefilled() throws SQLException {
        var pool = tomcat();
        pool.createPool();
        return pool;
    }

    private static org.apache.tomcat.jdbc.pool.DataSource tomcat() {
        var pool = new org.apache.tomcat.jdbc.pool.DataSource();
        pool.setDriverClassName(DRIVER);
        pool.setUrl(Database.URL);
        pool.setInitialSize(SIZE);
        pool.setMinIdle(SIZE);
        pool.setMaxIdle(SIZE);
        pool.setMaxActive(SIZE);
        pool.setMaxWait(TIMEOUT_MILLIS);
        return pool;
    }

    private static DataSource dbcp() {
        BasicDataSource pool = new BasicDataSource();
        pool.setUrl(Database.URL);
        pool.setMaxTotal(SIZE);
        pool.setMaxWait(Duration.ofMillis(TIMEOUT_MILLIS));
        return pool;
    }

    private static DataSource c3p0() {
        ComboPooledDataSource pool = new ComboPooledDataSource();
        pool.setJdbcUrl(Database.URL);
        pool.setMaxPoolSize(SIZE);
        pool.setCheckoutTimeout(TIMEOUT_MILLIS);
        return pool;
    }

    private static DataSource druid() {
        DruidDataSource pool = new DruidDataSource();
        pool.setDriverClassName(DRIVER);
        pool.setUrl(Database.URL);
        pool.setMinIdle(SIZE);
        pool.setMaxActive(SIZE);
        pool.setMaxWait(TIMEOUT_MILLIS);
        return pool;
    }

    private static DataSource agroal() throws Exception {
        return AgroalDataSource.from(new AgroalDataSourceConfigurationSupplier()
                .connectionPoolConfiguration(pool -> pool.maxSize(SIZE)
                        .acquisitionTimeout(Duration.ofMillis(TIMEOUT_MILLIS))
                        .transactionIntegration(new NarayanaTransactionIntegration(
                                TransactionManager.transactionManager(), new TransactionSynchronizationRegistryImple()))
                        .connectionFactoryConfiguration(factory ->
                                factory.connectionProviderClass(Database.class).jdbcUrl(Database.URL))));
    }

    private static DataSource ucp() throws Exception {
        PoolDataSource pool = PoolDataSourceFactory.getPoolDataSource();
        pool.setConnectionFactoryClassName(DRIVER);
        pool.setURL(Database.URL);
        pool.setMaxPoolSize(SIZE);
        pool.setConnectionWaitDuration(Duration.ofMillis(TIMEOUT_MILLIS));
        return pool;
    }

    /** A pool that Fleetpoint cannot evict, and that tests nothing by itself. */
    private static DataSource unknown() {
        PoolableConnectionFactory factory = new PoolableConnectionFactory(Database::open, null);
        GenericObjectPool<PoolableConnection> pool = new GenericObjectPool<>(factory);
        factory.setPool(pool);
        return new PoolingDataSource<>(pool);
    }

    private static DataSource router(String name) {
        AbstractRoutingDataSource router = new AbstractRoutingDataSource() {
            @Override
            protected Object determineCurrentLookupKey() {
                return Thread.currentThread().getName().startsWith("fleetpoint") ? null : "tenant";
            }
        };
        router.setDefaultTargetDataSource(hikari(name));
        router.setTargetDataSources(Map.of("tenant", hikari(name)));
        router.afterPropertiesSet();
        return router;
    }

    private static DataSource lazy(DataSource target, DataSource readOnly) {
        LazyConnectionDataSourceProxy lazy = new LazyConnectionDataSourceProxy(target);
        lazy.setReadOnlyDataSource(readOnly);
        return lazy;
    }
}
