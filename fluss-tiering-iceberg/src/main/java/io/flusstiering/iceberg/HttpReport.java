package io.flusstiering.iceberg;

import io.flusstiering.lake.PartitionDoneAction;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/** Reports a partition as Paimon's action of this name does, so one receiver serves both lakes. */
final class HttpReport implements PartitionDoneAction {
  private static final int PATIENCE_MILLIS = 60_000;
  private static final int LONGEST_REPLY = 1 << 20;

  private final String url;
  private final @Nullable String params;

  HttpReport(String url, @Nullable String params) {
    this.url = url;
    this.params = params;
  }

  @Override
  public void markDone(Done done) throws IOException {
    HttpURLConnection connection = (HttpURLConnection) new URL(url).openConnection();
    try {
      connection.setConnectTimeout(PATIENCE_MILLIS);
      connection.setReadTimeout(PATIENCE_MILLIS);
      connection.setInstanceFollowRedirects(false);
      connection.setRequestProperty("Content-Type", "application/json");
      connection.setDoOutput(true);
      try (OutputStream out = connection.getOutputStream()) {
        out.write(body(done).getBytes(StandardCharsets.UTF_8));
      }
      if (connection.getResponseCode() / 100 != 2) {
        throw new IOException(
            "The HTTP report was answered with status " + connection.getResponseCode());
      }
      try (InputStream in = connection.getInputStream()) {
        String reply = new String(in.readNBytes(LONGEST_REPLY), StandardCharsets.UTF_8);
        String result = JsonUtil.mapper().readTree(reply).path("result").asText();
        if (!result.equalsIgnoreCase("SUCCESS")) {
          throw new IOException(
              "The reply to the HTTP report has the result '" + result + "', not SUCCESS");
        }
      }
    } finally {
      connection.disconnect();
    }
  }

  private String body(Done done) {
    return JsonUtil.generate(
        json -> {
          json.writeStartObject();
          json.writeStringField("table", done.table());
          json.writeStringField("path", done.location());
          json.writeStringField("partition", done.partition() + "/");
          json.writeStringField("params", params);
          json.writeEndObject();
        },
        false);
  }
}
