package dev.sarissa.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.InvalidInputException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A database, and how to log in to it.
 *
 * @param servers those that may be its primary, in the order in which they are tried
 * @param settings by the driver's names. They hold the password, and are never shown
 * @param explicit whether the URL itself gave any of them
 * @param withheld whether the session has a password that these servers may not have
 */
record Address(
        List<HostPort> servers, String database, Map<String, String> settings, boolean explicit, boolean withheld) {
    private static final Pattern URL =
            Pattern.compile("(?i:postgres(?:ql)?)://(?:([^:@/]*)(?::([^@/]*))?@)?([^/?#@]+)/([^/?#@]+)(?:\\?(.*))?");
    private static final Pattern SERVER = Pattern.compile("([\\w.-]+|\\[[0-9A-Fa-f:.]+])(?::(\\d{1,5}))?");

    /** Other clients are told so to find the primary, which Sarissa always does. */
    private static final List<String> IMPLIED =
            List.of("target_session_attrs=read-write", "target_session_attrs=primary", "targetServerType=primary");

    private static final List<String> SETTINGS =
            List.of("user", "password", "sslmode", "sslrootcert", "sslcert", "sslkey");
    private static final int DEFAULT_PORT = 5432;
    private static final int PORT_MAX = 65_535;

    record HostPort(String host, int port) {
        static HostPort parse(String text) {
            Matcher parts = SERVER.matcher(text);
            int port = !parts.matches() ? 0 : parts.group(2) == null ? DEFAULT_PORT : Integer.parseInt(parts.group(2));
            if (port < 1 || port > PORT_MAX) {
                throw malformed();
            }
            return new HostPort(parts.group(1), port);
        }

        /** The form in which servers are compared. A URL has brackets around an IPv6 address, and libpq's lists have none. */
        String text() {
            return text(host, String.valueOf(port));
        }

        static String text(String host, String port) {
            return host.replace("[", "").replace("]", "").toLowerCase(Locale.ROOT) + " " + port;
        }
    }

    /** The URL comes first, then {@code postgres.*} properties, then {@code PG*} variables. */
    static Address parse(String url, Map<String, String> properties, Map<String, String> variables) {
        Matcher parts = URL.matcher(url);
        if (!parts.matches()) {
            throw malformed();
        }
        List<HostPort> servers =
                Stream.of(parts.group(3).split(",", -1)).map(HostPort::parse).toList();
        Map<String, String> given = new HashMap<>();
        Optional.ofNullable(parts.group(1)).ifPresent(user -> given.put("user", decode(user)));
        Optional.ofNullable(parts.group(2)).ifPresent(password -> given.put("password", decode(password)));
        for (String parameter :
                parts.group(5) == null ? new String[0] : parts.group(5).split("&", -1)) {
            if (IMPLIED.contains(parameter)) {
                continue;
            }
            String[] pair = parameter.split("=", 2);
            if (pair.length != 2 || !SETTINGS.contains(pair[0])) {
                throw malformed();
            }
            given.put(pair[0], decode(pair[1]));
        }
        Map<String, String> settings = new HashMap<>(Map.of("user", System.getProperty("user.name")));
        for (String name : SETTINGS) {
            Stream.of(
                            given.get(name),
                            properties.get("postgres." + name),
                            variables.get("PG" + name.toUpperCase(Locale.ROOT)))
                    .filter(value -> value != null && !value.isEmpty())
                    .findFirst()
                    .ifPresent(value -> settings.put(name, value));
        }
        return new Address(servers, decode(parts.group(4)), settings, !given.isEmpty(), false);
    }

    /** An address that a table gave. It gets the password only if the session's own settings name each of its servers. */
    static Address recorded(String url, Map<String, String> properties, Map<String, String> variables) {
        Address address = parse(url, properties, variables);
        if (address.explicit) {
            // They could turn off TLS, or replace the session's login.
            throw new InvalidInputException(
                    "The table names its coordinator, %s, with login settings. Sarissa never records those, so it will not write to this table."
                            .formatted(address));
        }
        Map<String, String> settings = new HashMap<>(address.settings);
        return settings.remove("password") == null
                        || named(properties, variables)
                                .containsAll(address.servers.stream()
                                        .map(HostPort::text)
                                        .toList())
                ? address
                : new Address(address.servers, address.database, settings, false, true);
    }

    /** As in libpq, hosts and ports are lists, and a single port serves every host. */
    private static Set<String> named(Map<String, String> properties, Map<String, String> variables) {
        String[] hosts = properties
                .getOrDefault("postgres.host", variables.getOrDefault("PGHOST", ""))
                .split(",", -1);
        String[] ports = properties
                .getOrDefault("postgres.port", variables.getOrDefault("PGPORT", ""))
                .split(",", -1);
        Set<String> named = new HashSet<>();
        for (int i = 0; i < hosts.length; i++) {
            String port = ports[Math.min(i, ports.length - 1)].strip();
            named.add(HostPort.text(hosts[i].strip(), port.isEmpty() ? String.valueOf(DEFAULT_PORT) : port));
        }
        Matcher fallback =
                URL.matcher(properties.getOrDefault("coordinator", variables.getOrDefault("SARISSA_COORDINATOR", "")));
        if (fallback.matches()) {
            Stream.of(fallback.group(3).split(",", -1))
                    .map(HostPort::parse)
                    .map(HostPort::text)
                    .forEach(named::add);
        }
        return named;
    }

    /** The variables that would name its servers. */
    String asVariables() {
        return "PGHOST=%s PGPORT=%s"
                .formatted(
                        servers.stream().map(HostPort::host).collect(Collectors.joining(",")),
                        servers.stream()
                                .map(server -> String.valueOf(server.port()))
                                .collect(Collectors.joining(",")));
    }

    private static String decode(String text) {
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw malformed();
        }
    }

    /** The URL may hold a password, so it stays out of the message. */
    private static InvalidInputException malformed() {
        return new InvalidInputException(
                "A coordinator's URL is postgresql://host:port/database, with commas between several hosts. Its only parameters are %s, and special characters are written as %%XX."
                        .formatted(String.join(", ", SETTINGS)));
    }

    /** The form that a table records. */
    @Override
    public String toString() {
        String hosts = servers.stream()
                .map(server -> server.host() + ":" + server.port())
                .collect(Collectors.joining(","));
        return "postgresql://%s/%s"
                .formatted(hosts, URLEncoder.encode(database, UTF_8).replace("+", "%20"));
    }
}
