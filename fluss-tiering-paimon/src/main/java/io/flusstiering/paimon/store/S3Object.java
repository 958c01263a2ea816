package io.flusstiering.paimon.store;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.paimon.fs.Path;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** The calls to S3 for one key. Each is one request, and fails as a file system would. */
record S3Object(S3Client client, String bucket, String key) {
  private static final int FORBIDDEN = 403;
  private static final int NOT_FOUND = 404;
  private static final int PRECONDITION_FAILED = 412;

  static S3Object at(S3Client client, Path path) {
    return new S3Object(
        client, path.toUri().getAuthority(), path.toUri().getPath().replaceFirst("^/", ""));
  }

  S3Object withKey(String other) {
    return new S3Object(client, bucket, other);
  }

  /** The prefix of what lies under this key, and the key of an empty directory's marker. */
  S3Object directory() {
    return key.isEmpty() ? this : withKey(key + "/");
  }

  ResponseInputStream<GetObjectResponse> get(long from) throws IOException {
    String range = from == 0 ? null : "bytes=" + from + "-";
    return call(() -> client.getObject(request -> request.bucket(bucket).key(key).range(range)));
  }

  String text() throws IOException {
    return call(() -> client.getObjectAsBytes(get -> get.bucket(bucket).key(key))).asUtf8String();
  }

  void put(RequestBody body, boolean ifAbsent) throws IOException {
    String condition = ifAbsent ? "*" : null;
    call(() -> client.putObject(put -> put.bucket(bucket).key(key).ifNoneMatch(condition), body));
  }

  void copyFrom(S3Object source) throws IOException {
    call(
        () ->
            client.copyObject(
                copy ->
                    copy.sourceBucket(source.bucket)
                        .sourceKey(source.key)
                        .destinationBucket(bucket)
                        .destinationKey(key)));
  }

  void delete() throws IOException {
    call(() -> client.deleteObject(request -> request.bucket(bucket).key(key)));
  }

  /** The first file or directory whose name starts with this key, if there is one. */
  Optional<ListObjectsV2Response> first() throws IOException {
    // In a bucket with versions, a page can be empty and yet not the last.
    return call(
        () ->
            client.listObjectsV2Paginator(listing().maxKeys(1).build()).stream()
                .filter(page -> !page.contents().isEmpty() || !page.commonPrefixes().isEmpty())
                .findFirst());
  }

  /** All files and directories whose names start with this key. */
  List<ListObjectsV2Response> list() throws IOException {
    return call(() -> client.listObjectsV2Paginator(listing().build()).stream().toList());
  }

  String beginUpload() throws IOException {
    return call(() -> client.createMultipartUpload(begin -> begin.bucket(bucket).key(key)))
        .uploadId();
  }

  CompletedPart putPart(String upload, int number, RequestBody body) throws IOException {
    String tag =
        call(() ->
                client.uploadPart(
                    part -> part.bucket(bucket).key(key).uploadId(upload).partNumber(number), body))
            .eTag();
    return CompletedPart.builder().partNumber(number).eTag(tag).build();
  }

  void completeUpload(String upload, List<CompletedPart> parts, boolean ifAbsent)
      throws IOException {
    call(
        () ->
            client.completeMultipartUpload(
                request ->
                    request
                        .bucket(bucket)
                        .key(key)
                        .uploadId(upload)
                        .ifNoneMatch(ifAbsent ? "*" : null)
                        .multipartUpload(all -> all.parts(parts))));
  }

  void abortUpload(String upload) throws IOException {
    call(
        () -> client.abortMultipartUpload(abort -> abort.bucket(bucket).key(key).uploadId(upload)));
  }

  private ListObjectsV2Request.Builder listing() {
    return ListObjectsV2Request.builder().bucket(bucket).prefix(key).delimiter("/");
  }

  private <T> T call(Supplier<T> request) throws IOException {
    Lookahead.expectNothing();
    try {
      return request.get();
    } catch (SdkException e) {
      String message = this + ": " + e.getMessage();
      IOException failure =
          switch (e instanceof S3Exception refusal ? refusal.statusCode() : 0) {
            case FORBIDDEN -> new AccessDeniedException(message);
            case NOT_FOUND -> new FileNotFoundException(message);
            case PRECONDITION_FAILED -> new FileAlreadyExistsException(message);
            default -> new IOException(message);
          };
      failure.initCause(e);
      throw failure;
    }
  }

  @Override
  public String toString() {
    return "s3://" + bucket + "/" + key;
  }
}
