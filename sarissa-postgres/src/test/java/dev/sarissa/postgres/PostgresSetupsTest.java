package dev.sarissa.postgres;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.sarissa.InvalidInputException;
import dev.sarissa.StorageException;
import dev.sarissa.spi.Coordinator;
import dev.sarissa.spi.Coordinator.Entry;
import dev.sarissa.spi.Coordinator.Term;
import dev.sarissa.spi.PutResult;
import dev.sarissa.testing.Service;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Databases with several roles, and with several hosts. */
class PostgresSetupsTest {
    private static final String SETS = "SELECT schemaname FROM pg_tables WHERE tablename = 'sarissa_terms' ORDER BY 1";
    private static final Term TERM = new Term("s3://tables/a", "a", 1, 1);
    private static final Term OTHER = new Term("s3://tables/b", "b", 1, 1);

    private static Service postgres;

    private final List<PostgresProvider> providers = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void start() {
        postgres = new Service("postgres");
        sql("CREATE ROLE ann LOGIN PASSWORD 'other'; CREATE ROLE \"Bo$$b\" LOGIN PASSWORD 'other'");
    }

    @AfterAll
    static void stop() throws IOException {
        postgres.close();
    }

    @BeforeEach
    void giveEachRoleASchema() {
        sql(
                "DROP SCHEMA IF EXISTS ann, \"Bo$$b\", backup CASCADE; CREATE SCHEMA AUTHORIZATION ann; CREATE SCHEMA AUTHORIZATION \"Bo$$b\"");
    }

    @AfterEach
    void closeProviders() {
        providers.forEach(PostgresProvider::close);
    }

    private static List<String> sql(String... statements) {
        return PlainClient.sql(postgres, "postgres", statements);
    }

    private Coordinator open(String url, Map<String, String> login) {
        PostgresProvider provider = new PostgresProvider();
        providers.add(provider);
        return provider.open(url, login);
    }

    private Coordinator as(String role) {
        return open(
                PlainClient.url("postgres", postgres.port()),
                Map.of("postgres.user", role, "postgres.password", "other"));
    }

    private static Entry entry(long version) {
        return new Entry(version, false, new byte[1], new byte[1]);
    }

    private static void share(String schema) {
        sql("GRANT USAGE ON SCHEMA %1$s TO PUBLIC; GRANT ALL ON ALL TABLES IN SCHEMA %1$s TO PUBLIC".formatted(schema));
    }

    @Test
    void allRolesUseTheTablesOfTheFirst() {
        as("ann").enroll(TERM);
        Coordinator bob = as("Bo$$b");
        String refusal = catchThrowableOfType(StorageException.class, () -> bob.read(TERM, 0))
                .getMessage();
        assertThat(refusal).contains("permission denied", "schema ann");

        sql(refusal.substring(refusal.indexOf("GRANT")));

        assertThat(bob.ratify(TERM, entry(2))).isEqualTo(PutResult.CREATED);
        bob.enroll(OTHER);
        assertThat(bob.claim("name", new byte[] {1})).containsExactly(1);
        Coordinator ann = as("ann");
        assertThat(ann.ratify(TERM, entry(2))).isEqualTo(PutResult.EXISTS);
        assertThat(ann.read(OTHER, 0)).isPresent();
        assertThat(ann.claim("name", new byte[] {2})).containsExactly(1);
        assertThat(sql(SETS)).containsExactly("ann");
    }

    @Test
    void twoFirstUsersMakeOneSet() throws Exception {
        try (Connection holder = DriverManager.getConnection(
                        "jdbc:" + PlainClient.url("postgres", postgres.port()), Service.USER, Service.SECRET);
                Statement lock = holder.createStatement()) {
            lock.execute("SELECT pg_advisory_lock(hashtext('sarissa_terms'))");
            List<Thread> users = Stream.of("ann", "Bo$$b")
                    .map(role ->
                            new Thread(() -> catchThrowableOfType(StorageException.class, () -> as(role).enroll(TERM))))
                    .toList();
            users.forEach(Thread::start);
            PlainClient.await(postgres, "SELECT count(*) = 2 FROM pg_locks WHERE NOT granted");
            lock.execute("SELECT pg_advisory_unlock_all()");
            for (Thread user : users) {
                user.join();
            }
        }
        assertThat(sql(SETS)).hasSize(1);
    }

    /** Gives each role the set that an earlier release would have made, with one term in it. */
    private void makeTwoSets() {
        as("ann").enroll(TERM);
        sql("ALTER TABLE ann.sarissa_terms RENAME TO hidden");
        as("Bo$$b").enroll(OTHER);
        sql("ALTER TABLE ann.hidden RENAME TO sarissa_terms");
        assertThat(sql(SETS)).hasSize(2);
    }

    @Test
    void rolesThatAreKeptApartKeepTheirOwnSets() {
        makeTwoSets();
        assertThat(as("ann").ratify(TERM, entry(2))).isEqualTo(PutResult.CREATED);
        assertThat(as("Bo$$b").ratify(OTHER, entry(2))).isEqualTo(PutResult.CREATED);
    }

    @Test
    void aTermStaysInItsSetAndNewOnesGoToTheOldest() {
        makeTwoSets();
        Coordinator apart = as("Bo$$b");
        apart.claim(OTHER.location() + "/job", new byte[] {1});
        share("ann");
        share("\"Bo$$b\"");
        Coordinator ann = as("ann");
        Coordinator bob = as("Bo$$b");

        for (Term term : List.of(TERM, OTHER)) {
            assertThat(bob.ratify(term, entry(2))).isEqualTo(PutResult.CREATED);
            assertThat(ann.ratify(term, entry(2))).isEqualTo(PutResult.EXISTS);
            assertThat(ann.read(term, 0).orElseThrow().version()).isEqualTo(2);
        }
        assertThat(ann.claim(OTHER.location() + "/job", new byte[] {2})).containsExactly(1);
        bob.enroll(new Term("s3://tables/c", "c", 1, 1));
        assertThat(sql("SELECT table_id FROM ann.sarissa_terms")).containsExactlyInAnyOrder("a", "c");
        ann.retire(OTHER.location(), OTHER.tableId(), 2);
        assertThat(bob.read(OTHER, 0)).isEmpty();
    }

    @Test
    void aCopyOfTheTablesIsNeverChosenByChance() {
        as("ann").enroll(TERM);
        sql("CREATE SCHEMA backup; CREATE TABLE backup.sarissa_terms AS TABLE ann.sarissa_terms");
        share("ann");
        share("backup");
        assertThat(as("ann").ratify(TERM, entry(2))).isEqualTo(PutResult.CREATED);
        assertThatThrownBy(() -> as("Bo$$b").ratify(TERM, entry(2))).hasMessageContaining("[ann, backup] have copies");
    }

    @Test
    void tablesThatMoveAreFoundAndOneThatIsDroppedIsMadeAgain() {
        Coordinator ann = as("ann");
        ann.enroll(TERM);
        sql("ALTER SCHEMA ann RENAME TO backup");
        assertThat(ann.read(TERM, 0)).isPresent();
        sql("DROP TABLE backup.sarissa_claims");
        assertThat(ann.claim("name", new byte[] {1})).containsExactly(1);
    }

    @Test
    void aUrlMayNameSeveralHosts() {
        assertThat(Address.parse(
                        "postgres://me:secret@a,b:6432,[::1]/db?target_session_attrs=read-write", Map.of(), Map.of()))
                .hasToString("postgresql://a:5432,b:6432,[::1]:5432/db");
        for (String hosts : List.of("a,", ",a", "a:0,b", "a,b:65536", "a,me:secret")) {
            assertThatThrownBy(() -> Address.parse("postgresql://" + hosts + "/db", Map.of(), Map.of()))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageNotContaining("secret");
        }
    }

    @Test
    void aHostThatIsSilentIsPassedOver() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
            String url = PlainClient.url("postgres", silent.getLocalPort(), postgres.port()) + "?sslmode=disable";
            try (Database database = new Database(Address.parse(url, PlainClient.LOGIN, Map.of()))) {
                assertThat(database.run("SELECT inet_server_port()", row -> row.getInt(1)))
                        .containsExactly(postgres.port());
            }
        }
    }

    /** Its queue of connections is full at first, so that the handshake takes a while, as over a network. */
    @Test
    void theHostAfterASilentOneHasTimeToAnswer() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket silent = new ServerSocket(0, 8, loopback);
                ServerSocket distant = new ServerSocket(0, 1, loopback);
                Socket first = new Socket(loopback, distant.getLocalPort());
                Socket second = new Socket(loopback, distant.getLocalPort())) {
            FutureTask<Boolean> reached = new FutureTask<>(() -> {
                try (Socket givenUp = silent.accept()) {
                    givenUp.getInputStream().readAllBytes();
                }
                Thread.sleep(200);
                distant.accept().close();
                distant.accept().close();
                try (Socket client = distant.accept()) {
                    return client.getInputStream().read() >= 0;
                }
            });
            new Thread(reached).start();
            String url = PlainClient.url("postgres", silent.getLocalPort(), distant.getLocalPort(), postgres.port());
            try (Database database =
                    new Database(Address.parse(url + "?sslmode=disable", PlainClient.LOGIN, Map.of()))) {
                assertThat(database.run("SELECT inet_server_port()", row -> row.getInt(1)))
                        .containsExactly(postgres.port());
            }
            assertThat(List.of(first, second)).allMatch(Socket::isConnected);
            assertThat(reached).succeedsWithin(Duration.ofSeconds(5)).isEqualTo(true);
        }
    }

    @Test
    void aFullPoolLeavesAPrimaryThatFallsSilent() throws Exception {
        try (Relay primary = new Relay(postgres.port(), Duration.ZERO);
                Database database = new Database(Address.parse(
                        PlainClient.url("postgres", primary.port(), postgres.port()), PlainClient.LOGIN, Map.of()))) {
            List<Thread> users = Stream.generate(() -> new Thread(() -> database.run("SELECT pg_sleep(1)", row -> 0)))
                    .limit(4)
                    .toList();
            users.forEach(Thread::start);
            for (Thread user : users) {
                user.join();
            }
            Thread.sleep(800); // The pool trusts a connection that it has used in the last half second.
            primary.fallSilent();

            assertThat(database.run("SELECT 1", row -> row.getInt(1))).containsExactly(1);
        }
    }

    @Test
    void aDistantServerHasTimeForEveryRoundTripOfALogin() throws IOException {
        try (Relay distant = new Relay(postgres.port(), Duration.ofMillis(800));
                Database database = new Database(
                        Address.parse(PlainClient.url("postgres", distant.port()), PlainClient.LOGIN, Map.of()))) {
            assertThat(database.run("SELECT 1", row -> row.getInt(1))).containsExactly(1);
        }
    }

    @Test
    void aHostThatIsDownDoesNotHideWhyAnotherRefused() {
        int down = Service.closedPort();
        for (int[] ports : List.of(new int[] {postgres.port(), down}, new int[] {down, postgres.port()})) {
            Map<String, String> wrong = Map.of("postgres.user", "ann", "postgres.password", "wrong");
            assertThatThrownBy(() ->
                            open(PlainClient.url("postgres", ports), wrong).read(TERM, 0))
                    .hasMessageContaining("password authentication failed");
            assertThatThrownBy(() -> open(PlainClient.url("missing", ports), PlainClient.LOGIN)
                            .read(TERM, 0))
                    .hasMessageContaining("Check the database's name");
            assertThatThrownBy(() -> open(PlainClient.url("postgres", ports) + "?sslmode=require", PlainClient.LOGIN))
                    .hasMessageContaining("check sslmode");
        }
    }

    @Test
    void aHostThatIsStartingDoesNotHideAWrongPassword() throws IOException {
        try (ServerSocket starting = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
            FutureTask<Boolean> answered = new FutureTask<>(() -> {
                try (Socket client = starting.accept()) {
                    byte[] error = "SFATAL\0C57P03\0Mthe database system is starting up\0\0".getBytes(US_ASCII);
                    client.getOutputStream().write(new byte[] {'E', 0, 0, 0, (byte) (4 + error.length)});
                    client.getOutputStream().write(error);
                    return client.getInputStream().readAllBytes().length > 0;
                }
            });
            new Thread(answered).start();
            String url = PlainClient.url("postgres", starting.getLocalPort(), postgres.port()) + "?sslmode=disable";

            assertThatThrownBy(() -> open(url, Map.of("postgres.user", "ann", "postgres.password", "wrong")))
                    .hasMessageContaining("password authentication failed")
                    .hasStackTraceContaining("starting up");
        }
    }

    @Test
    void deadConnectionsAreDropped() {
        Coordinator ann = as("ann");
        ann.enroll(TERM);
        IntStream.range(0, 16).parallel().forEach(any -> ann.read(TERM, 0));
        sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'ann'");
        assertThat(ann.read(TERM, 0)).isPresent();
        assertThat(ann.ratify(TERM, entry(2))).isEqualTo(PutResult.CREATED);
    }

    @Test
    void writersFollowThePrimary() throws Exception {
        as("ann").enroll(TERM);
        try (Service standby = new Service("standby", postgres)) {
            String url = PlainClient.url("postgres", Service.closedPort(), standby.port(), postgres.port());
            Coordinator writer = open(url, PlainClient.LOGIN);
            Coordinator reader = open(url, PlainClient.LOGIN);
            assertThat(writer.address()).isEqualTo(url);
            assertThat(writer.ratify(TERM, entry(2))).isEqualTo(PutResult.CREATED);
            assertThat(reader.read(TERM, 0).orElseThrow().version()).isEqualTo(2);
            Coordinator mistaken = open(PlainClient.url("postgres", standby.port()), PlainClient.LOGIN);
            assertThatThrownBy(() -> mistaken.read(TERM, 0)).hasMessageContaining("Writes need the primary");

            // The old primary keeps its connections, and would go on answering reads.
            PlainClient.await(standby, "SELECT version = 2 FROM ann.sarissa_terms");
            sql("ALTER SYSTEM SET default_transaction_read_only = on", "SELECT pg_reload_conf()");
            PlainClient.await(postgres, "SELECT current_setting('transaction_read_only') = 'on'");
            PlainClient.await(standby, "SELECT pg_promote()");

            assertThat(writer.ratify(TERM, entry(3))).isEqualTo(PutResult.CREATED);
            assertThat(reader.read(TERM, 0).orElseThrow().version()).isEqualTo(3);
            assertThat(mistaken.read(TERM, 0)).isPresent();
        } finally {
            sql("SET default_transaction_read_only = off", "ALTER SYSTEM RESET ALL", "SELECT pg_reload_conf()");
            PlainClient.await(postgres, "SELECT current_setting('transaction_read_only') = 'off'");
        }
    }
}
