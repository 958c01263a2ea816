package io.flusstiering.paimon.store;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.paimon.shade.guava30.com.google.common.cache.Cache;
import org.apache.paimon.shade.guava30.com.google.common.cache.CacheBuilder;
import org.apache.paimon.shade.guava30.com.google.common.primitives.Longs;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;

/**
 * The reads by which Paimon finds a table's latest snapshot and schema. Each search is three calls,
 * and a round makes a dozen searches. So the first call sends the other two along, guessing that
 * the search ends where it last did. A wrong guess costs only the requests.
 */
final class S3Lookups {
  private static final Lookahead.Read<Optional<ListObjectsV2Response>> FIRST = S3Object::first;
  private static final Lookahead.Read<List<ListObjectsV2Response>> LIST = S3Object::list;
  private static final Lookahead.Read<String> TEXT = S3Object::text;

  private static final String HINT = "/snapshot/LATEST";
  private static final Pattern SCHEMA = Pattern.compile(".*/schema/schema-(\\d{1,18})");

  /** The small directories that are listed as soon as they are found to exist. */
  private static final Pattern LISTED =
      Pattern.compile(".*/(schema|consumer|fluss-tiering/[-0-9a-f]{36})");

  /** The id that was last seen in a hint, or in a directory of schemas. */
  private static final Cache<S3Object, Long> LAST_ID =
      CacheBuilder.newBuilder().maximumSize(20_000).build();

  private S3Lookups() {}

  static Optional<ListObjectsV2Response> first(S3Object object) throws IOException {
    if (LISTED.matcher(object.key()).matches()) {
      Lookahead.expectNothing();
      Lookahead.expect(FIRST, object);
      Lookahead.expect(LIST, object.directory());
      Long schema = LAST_ID.getIfPresent(object.directory());
      if (schema != null) {
        Lookahead.expect(TEXT, object.withKey(object.key() + "/schema-" + schema));
        // Whoever loads a table asks for its snapshot next.
        expectSnapshotSearch(object.withKey(object.key().replaceFirst("/schema$", HINT)));
      }
    }
    return Lookahead.read(FIRST, object);
  }

  static List<ListObjectsV2Response> list(S3Object directory) throws IOException {
    List<ListObjectsV2Response> pages = Lookahead.read(LIST, directory);
    pages.stream()
        .flatMap(page -> page.contents().stream())
        .map(file -> SCHEMA.matcher(file.key()))
        .filter(Matcher::matches)
        .mapToLong(schema -> Long.parseLong(schema.group(1)))
        .max()
        .ifPresent(id -> LAST_ID.put(directory, id));
    return pages;
  }

  static String text(S3Object object) throws IOException {
    if (object.key().endsWith(HINT) && !Lookahead.expects(TEXT, object)) {
      Lookahead.expectNothing();
      expectSnapshotSearch(object);
    }
    String text = Lookahead.read(TEXT, object);
    noteIfHint(object, text);
    return text;
  }

  static void noteIfHint(S3Object object, String text) {
    Long id = object.key().endsWith(HINT) ? Longs.tryParse(text) : null;
    if (id != null) {
      LAST_ID.put(object, id);
    }
  }

  private static void expectSnapshotSearch(S3Object hint) {
    Long snapshot = LAST_ID.getIfPresent(hint);
    if (snapshot != null) {
      String prefix = hint.key().replaceFirst("LATEST$", "snapshot-");
      Lookahead.expect(TEXT, hint);
      Lookahead.expect(FIRST, hint.withKey(prefix + (snapshot + 1)));
      Lookahead.expect(TEXT, hint.withKey(prefix + snapshot));
    }
  }
}
