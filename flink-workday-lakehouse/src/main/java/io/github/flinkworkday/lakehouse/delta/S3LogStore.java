package io.github.flinkworkday.lakehouse.delta;

import io.github.flinkworkday.lakehouse.format.Storage;

import io.delta.kernel.utils.FileStatus;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** A log in a bucket, committed to with conditional puts. */
final class S3LogStore implements LogStore {
    private static final int CONFLICT = 409;
    private static final int PRECONDITION_FAILED = 412;

    private final S3FileIO io = new S3FileIO();
    private final S3FileIOProperties settings;
    private final String bucket;

    S3LogStore(String root, Map<String, String> properties) {
        io.initialize(properties);
        settings = new S3FileIOProperties(properties);
        bucket = root.split("/", -1)[2];
    }

    @Override
    public S3FileIO io() {
        return io;
    }

    @Override
    public List<FileStatus> filesFrom(String folder, String name) {
        String first = keyOf(folder + "/" + name);
        ListObjectsV2Request request =
                listing(folder).startAfter(first.substring(0, first.length() - 1)).build();
        return io.client().listObjectsV2Paginator(request).contents().stream()
                .filter(object -> object.key().compareTo(first) >= 0)
                .map(
                        object ->
                                FileStatus.of(
                                        folder + "/" + Storage.nameOf(object.key()),
                                        object.size(),
                                        object.lastModified().toEpochMilli()))
                .sorted(Comparator.comparing(FileStatus::getPath))
                .toList();
    }

    @Override
    public List<String> foldersIn(String folder) {
        return io.client().listObjectsV2Paginator(listing(folder).build()).commonPrefixes().stream()
                .map(inner -> Storage.nameOf(inner.prefix().replaceAll("/$", "")))
                .toList();
    }

    @Override
    public void putIfAbsent(String location, byte[] content) throws IOException {
        if (location.endsWith("/00000000000000000000.json")) {
            requireConditionalPuts(location.replaceFirst("[^/]+$", ""));
        }
        if (!put(location, content)) {
            throw new FileAlreadyExistsException(location);
        }
    }

    /** Some stores pass over the condition, and would let one commit replace another. */
    void requireConditionalPuts(String folder) {
        String probe = folder + "." + UUID.randomUUID() + ".tmp";
        put(probe, new byte[1]);
        boolean replaced = put(probe, new byte[1]);
        io.deleteFile(probe);
        if (replaced) {
            throw invalid(
                    "The store of the bucket %s ignores If-None-Match, without which two commits to a Delta table can overwrite each other. Upgrade it, or use Iceberg with a catalog.",
                    bucket);
        }
    }

    private boolean put(String location, byte[] content) {
        PutObjectRequest.Builder request =
                PutObjectRequest.builder()
                        .bucket(bucket)
                        .key(keyOf(location))
                        .ifNoneMatch("*")
                        .acl(settings.acl());
        if (settings.sseType().matches("d?sse-kms|kms")) {
            request.serverSideEncryption(
                            settings.sseType().equals("dsse-kms") ? "aws:kms:dsse" : "aws:kms")
                    .ssekmsKeyId(settings.sseKey());
        } else if (settings.sseType().equals(S3FileIOProperties.SSE_TYPE_S3)) {
            request.serverSideEncryption("AES256");
        } else if (!settings.sseType().equals(S3FileIOProperties.SSE_TYPE_NONE)) {
            throw invalid(
                    "Delta tables can't be written with s3.sse.type: %s.", settings.sseType());
        }
        try {
            io.client().putObject(request.build(), RequestBody.fromBytes(content));
            return true;
        } catch (S3Exception e) {
            if (e.statusCode() == PRECONDITION_FAILED || e.statusCode() == CONFLICT) {
                return false;
            }
            throw e;
        }
    }

    private ListObjectsV2Request.Builder listing(String folder) {
        return ListObjectsV2Request.builder()
                .bucket(bucket)
                .prefix(keyOf(folder + "/"))
                .delimiter("/");
    }

    private String keyOf(String location) {
        return location.substring(("s3://" + bucket + "/").length());
    }
}
