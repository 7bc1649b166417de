package dev.sarissa.s3;

import org.junit.jupiter.api.condition.EnabledIf;

/** A second server, where it is installed. */
@EnabledIf("dev.sarissa.testing.Service#hasMinio")
class MinioTest extends S3ServerContract {
    @Override
    String kind() {
        return "minio";
    }
}
