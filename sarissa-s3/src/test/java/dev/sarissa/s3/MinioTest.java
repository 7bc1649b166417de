package dev.sarissa.s3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.WriteOptions;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.testing.Longs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.s3.model.ObjectLockEnabled;
import software.amazon.awssdk.services.s3.model.ObjectLockMode;
import software.amazon.awssdk.services.s3.model.ObjectLockRetentionMode;

/** A second server, where it is installed. */
@EnabledIf("dev.sarissa.testing.Service#hasMinio")
class MinioTest extends S3ServerContract {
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
}
