package io.flusstiering.paimon.store;

import java.io.Serializable;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.paimon.catalog.CatalogContext;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/** The S3 options that Paimon's own S3 plugin takes, without their prefix and with dots. */
record S3Settings(Map<String, String> values) implements Serializable {
  private static final Pattern OPTION = Pattern.compile("(?:s3|s3a|fs\\.s3a)\\.(.+)");
  private static final String PROVIDER = "aws.credentials.provider";
  private static final Set<String> HONOURED =
      Set.of(
          "endpoint",
          "endpoint.region",
          "region",
          "access.key",
          "secret.key",
          "session.token",
          "path.style.access",
          "connection.ssl.enabled");

  /** These tune Hadoop's client, and change neither who writes nor what is stored. */
  private static final Pattern TUNING =
      Pattern.compile(
          "(connection|threads|multipart|fast|buffer|attempts|retry|paging|readahead|block|socket"
              + "|experimental|impl|directory|change|max|committer|vectored|list)(\\..*)?");

  /** Each of these finds what the options or the SDK's default chain would. */
  private static final Pattern USUAL_PROVIDERS =
      Pattern.compile(
          "([\\s,]*[\\w.]*\\.(SimpleAWS|TemporaryAWS|Default|EnvironmentVariable|IAMInstance"
              + "|InstanceProfile|Container|WebIdentityToken)\\w*\\s*)*");

  private static final Pattern AWS_ENDPOINT =
      Pattern.compile("[.-]([a-z]{2}(?:-[a-z]+)+-\\d)\\.(?:vpce\\.)?amazonaws\\.com");
  private static final int MOST_CONNECTIONS = 1_000;

  /** Paimon makes file IOs freely and seldom closes them, so they share clients that stay open. */
  private static final Map<S3Settings, S3Client> CLIENTS = new ConcurrentHashMap<>();

  /** The catalog's options, on top of what the user has given to Hadoop. */
  static S3Settings of(CatalogContext context) {
    Map<String, String> given = new TreeMap<>();
    Configuration hadoop = context.hadoopConf();
    for (Map.Entry<String, String> setting : hadoop) {
      String[] sources = hadoop.getPropertySources(setting.getKey());
      if (sources == null || !List.of(sources).equals(List.of("core-default.xml"))) {
        add(given, setting.getKey(), hadoop.get(setting.getKey()));
      }
    }
    context.options().toMap().forEach((key, value) -> add(given, key, value));
    return new S3Settings(given);
  }

  private static void add(Map<String, String> values, String key, String value) {
    Matcher option = OPTION.matcher(key.toLowerCase(Locale.ROOT));
    if (option.matches() && !value.isBlank()) {
      values.put(option.group(1).replace('-', '.'), value.strip());
    }
  }

  /** The options that {@link #client} would ignore though they matter, such as for encryption. */
  List<String> unknown() {
    return values.keySet().stream()
        .filter(key -> !HONOURED.contains(key) && !TUNING.matcher(key).matches())
        .filter(key -> !key.equals(PROVIDER) || !USUAL_PROVIDERS.matcher(values.get(key)).matches())
        .map(key -> "s3." + key)
        .toList();
  }

  S3Client client() {
    return CLIENTS.computeIfAbsent(this, S3Settings::connect);
  }

  private S3Client connect() {
    Optional<String> region = region();
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClientBuilder(
                Apache5HttpClient.builder()
                    .maxConnections(MOST_CONNECTIONS)
                    // The first costs each upload a round trip, and the second would outlive a job.
                    .expectContinueEnabled(false)
                    .useIdleConnectionReaper(false))
            .region(region.map(Region::of).orElse(Region.US_EAST_1))
            .crossRegionAccessEnabled(region.isEmpty() && !values.containsKey("endpoint"))
            .forcePathStyle(Boolean.parseBoolean(values.get("path.style.access")))
            // Many stores other than Amazon's reject the newer checksums.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
    find("endpoint").map(this::withScheme).ifPresent(builder::endpointOverride);
    String key = values.get("access.key");
    String secret = values.get("secret.key");
    String token = values.get("session.token");
    if (key != null || secret != null) {
      builder.credentialsProvider(
          StaticCredentialsProvider.create(
              token == null
                  ? AwsBasicCredentials.create(key, secret)
                  : AwsSessionCredentials.create(key, secret, token)));
    }
    return builder.build();
  }

  private Optional<String> region() {
    return find("endpoint.region")
        .or(() -> find("region"))
        .or(
            () ->
                find("endpoint")
                    .map(AWS_ENDPOINT::matcher)
                    .filter(Matcher::find)
                    .map(m -> m.group(1)));
  }

  private URI withScheme(String endpoint) {
    boolean tls =
        Boolean.parseBoolean(
            Objects.requireNonNullElse(values.get("connection.ssl.enabled"), "true"));
    return URI.create(
        endpoint.contains("://") ? endpoint : (tls ? "https://" : "http://") + endpoint);
  }

  private Optional<String> find(String key) {
    return Optional.ofNullable(values.get(key));
  }

  /** Leaves out the values, of which some are secret. */
  @Override
  public String toString() {
    return values.keySet().toString();
  }
}
