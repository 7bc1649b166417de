package dev.sarissa.internal.s3;

class S3ProxyTest extends S3ServerContract {
    @Override
    String kind() {
        return "s3proxy";
    }

    /** Unlike S3, s3proxy lists a put in progress, as its key and a UUID. No name of a table has that form. */
    @Override
    protected boolean isServerScratch(String name) {
        return name.matches(".*-\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    }
}
