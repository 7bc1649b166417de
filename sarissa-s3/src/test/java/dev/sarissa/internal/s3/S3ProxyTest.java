package dev.sarissa.internal.s3;

class S3ProxyTest extends S3ServerContract {
    @Override
    String kind() {
        return "s3proxy";
    }
}
