package dev.sarissa.s3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.ExportOptions;
import dev.sarissa.Holder;
import dev.sarissa.ImportOptions;
import dev.sarissa.PurgeOptions;
import dev.sarissa.PurgeReport;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.WriteOptions;
import dev.sarissa.s3.FaultyProxy.Fault;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.testing.Longs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.s3.model.BucketVersioningStatus;
import software.amazon.awssdk.services.s3.model.ObjectLockEnabled;
import software.amazon.awssdk.services.s3.model.ObjectLockMode;
import software.amazon.awssdk.services.s3.model.ObjectLockRetentionMode;
import software.amazon.awssdk.services.s3.model.ObjectVersion;

/** A second server, where it is installed. */
@EnabledIf("dev.sarissa.testing.Service#hasMinio")
class MinioTest extends S3ServerContract {
    private static final PurgeOptions NOW = PurgeOptions.defaults().withOlderThan(Duration.ZERO);

    @Override
    String kind() {
        return "minio";
    }

    @Test
    void aBucketWithRetentionTakesEveryPut(@TempDir Path directory) throws IOException {
        try (PauselessS3 s3 = new PauselessS3(server.port());
                Session session = Session.create(options(server.port()))) {
            s3.client().createBucket(create -> create.bucket("locked").objectLockEnabledForBucket(true));
            s3.client()
                    .putObjectLockConfiguration(put -> put.bucket("locked")
                            .objectLockConfiguration(lock -> lock.objectLockEnabled(ObjectLockEnabled.ENABLED)
                                    .rule(rule ->
                                            rule.defaultRetention(kept -> kept.mode(ObjectLockRetentionMode.GOVERNANCE)
                                                    .days(1)))));
            ObjectStore store = s3.open("locked");
            store.upload("small", Files.write(directory.resolve("small"), new byte[1]));
            store.upload("large", Files.write(directory.resolve("large"), new byte[(int) Upload.PART_BYTES_MIN + 1]));
            assertThat(store.size("large")).hasValue(Upload.PART_BYTES_MIN + 1);

            Table table = session.createTable("s3://locked/table", Longs.schema("x"));
            table.appendEmpty(3, WriteOptions.defaults());
            assertThat(table.cleanup(Duration.ZERO).versionsRemoved()).isPositive();
            assertThat(table.verify().problems()).isEmpty();
            assertThat(session.open("s3://locked/table").latest().rowCount()).isEqualTo(3);
            assertThat(s3.client().listObjectsV2(list -> list.bucket("locked")).contents())
                    .isNotEmpty()
                    .allSatisfy(object -> assertThat(s3.client()
                                    .headObject(head -> head.bucket("locked").key(object.key()))
                                    .objectLockMode())
                            .isEqualTo(ObjectLockMode.GOVERNANCE));
        }
    }

    @Test
    void aPurgeIsCompleteOnlyOnceTheBucketHasNoOldVersions() {
        try (PauselessS3 s3 = new PauselessS3(server.port());
                Session session = Session.create(options(server.port()))) {
            createVersioned(s3, "versioned");
            Table table = withDeletedRow(session, "s3://versioned/table");
            assertHeldByBucket(table.purge(NOW.withDryRun(true)), "s3://versioned/table", "lifecycle rule");
            assertHeldByBucket(table.purge(NOW), "s3://versioned/table", "lifecycle rule");
            assertThat(oldVersions(s3, "versioned")).anyMatch(old -> old.key().endsWith(".lance"));

            setVersioning(s3, "versioned", BucketVersioningStatus.SUSPENDED);
            PurgeReport again = table.purge(NOW);
            assertHeldByBucket(again, "s3://versioned/table", "lifecycle rule");
            assertThat(again.heldBy().get(0).bytes()).isPositive();

            setVersioning(s3, "versioned", BucketVersioningStatus.ENABLED);
            expire(s3, "versioned");
            withDeletedRow(session, "s3://versioned/table-2").purge(NOW);
            assertThat(table.purge(NOW.withDryRun(true)).heldBy()).isEmpty();
            assertThat(table.purge(NOW).heldBy()).isEmpty();

            // The bucket has none as this purge begins, and its own cleanup makes them.
            table.delete("id = 1");
            assertThat(table.purge(PurgeOptions.defaults()).isComplete()).isFalse();
            expire(s3, "versioned");
            assertHeldByBucket(table.purge(NOW), "s3://versioned/table", "lifecycle rule");
        }
    }

    @Test
    void aPurgeNamesTheOldVersionsOfADeletedSource() {
        try (PauselessS3 s3 = new PauselessS3(server.port());
                Session session = Session.create(options(server.port()))) {
            createVersioned(s3, "sources");
            withDeletedRow(session, location())
                    .export("s3://sources/set", ExportOptions.defaults().withCopy(true));
            Table table = session.importTable(location(), "s3://sources/set", ImportOptions.defaults())
                    .table();
            table.delete("id = 1");
            assertThat(table.purge(NOW).heldBy()).extracting(Holder::kind).containsExactly(Holder.Kind.IMPORT);

            s3.client()
                    .listObjectsV2(list -> list.bucket("sources"))
                    .contents()
                    .forEach(object -> s3.client()
                            .deleteObject(delete -> delete.bucket("sources").key(object.key())));
            assertHeldByBucket(table.purge(NOW), "s3://sources/set/data", "lifecycle rule");
            expire(s3, "sources");
            assertThat(table.purge(NOW).heldBy()).isEmpty();
        }
    }

    @Test
    void aRoleNeedsOnePermissionToLearnThatThereAreNoOldVersions() throws IOException {
        try (FaultyProxy proxy = new FaultyProxy(server.port());
                Session session = Session.create(options(proxy.port()))) {
            Table table = withDeletedRow(session, location());
            proxy.inject(denying("versioning|versions"));
            assertHeldByBucket(table.purge(NOW), table.location(), "ListBucketVersions");
            for (String query : List.of("versioning", "versions")) {
                proxy.inject(denying(query));
                assertThat(table.purge(NOW).heldBy()).isEmpty();
            }
        }
    }

    private static Function<FaultyProxy.Sent, Fault> denying(String query) {
        return request -> request.head().matches("(?s)GET \\S*[?&](" + query + ")\\b.*") ? Fault.DENIED : Fault.NONE;
    }

    private static Table withDeletedRow(Session session, String location) {
        Table table = session.createTable(location, Longs.schema("id"));
        try (var batch = Longs.batch(session.allocator(), 3, row -> (long) row, "id");
                var rows = Longs.reader(batch, session.allocator())) {
            table.append(rows);
        } catch (IOException e) {
            throw new AssertionError(e);
        }
        table.delete("id = 2");
        return table;
    }

    private static void assertHeldByBucket(PurgeReport report, String location, String advice) {
        assertThat(report.heldBy()).singleElement().satisfies(holder -> {
            assertThat(holder.kind()).isEqualTo(Holder.Kind.BUCKET_VERSIONS);
            assertThat(holder.name()).isEqualTo(location);
            assertThat(holder.advice()).contains(advice);
        });
    }

    private static void createVersioned(PauselessS3 s3, String bucket) {
        s3.client().createBucket(create -> create.bucket(bucket));
        setVersioning(s3, bucket, BucketVersioningStatus.ENABLED);
    }

    private static void setVersioning(PauselessS3 s3, String bucket, BucketVersioningStatus status) {
        s3.client().putBucketVersioning(put -> put.bucket(bucket).versioningConfiguration(set -> set.status(status)));
    }

    private static List<ObjectVersion> oldVersions(PauselessS3 s3, String bucket) {
        return s3.client().listObjectVersionsPaginator(list -> list.bucket(bucket)).versions().stream()
                .filter(version -> !version.isLatest())
                .toList();
    }

    /** Does what a lifecycle rule would, and leaves the delete markers. */
    private static void expire(PauselessS3 s3, String bucket) {
        oldVersions(s3, bucket)
                .forEach(old -> s3.client()
                        .deleteObject(
                                delete -> delete.bucket(bucket).key(old.key()).versionId(old.versionId())));
    }
}
