package io.serac.iceberg;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.serac.files.ByteSource;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.iceberg.azure.adlsv2.ADLSFileIO;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Iceberg's ADLSFileIO and Azure's client, against a loopback server that has one file. */
class AdlsTest {
  private static final String HOST = "account.invalid";

  private final byte[] content = new byte[9 << 20];
  private final List<String> ranges = new CopyOnWriteArrayList<>();
  private final ADLSFileIO io = new ADLSFileIO();
  private HttpServer server;

  @BeforeEach
  void start() throws IOException {
    new Random(3).nextBytes(content);
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/account/tables/present", this::serve);
    server.start();
    io.initialize(
        Map.of(
            "adls.connection-string." + HOST,
            "http://127.0.0.1:" + server.getAddress().getPort() + "/account",
            "adls.auth.shared-key.account.name",
            "account",
            "adls.auth.shared-key.account.key",
            "a2V5"));
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String range = exchange.getRequestHeaders().getFirst("x-ms-range").replace("bytes=", "");
      ranges.add(range);
      int first = Integer.parseInt(range.split("-")[0]);
      int last = Math.min(Integer.parseInt(range.split("-")[1]), content.length - 1);
      exchange.getResponseHeaders().add("ETag", "one");
      exchange
          .getResponseHeaders()
          .add("Content-Range", "bytes %d-%d/%d".formatted(first, last, content.length));
      exchange.sendResponseHeaders(206, last + 1 - first);
      exchange.getResponseBody().write(content, first, last + 1 - first);
    }
  }

  private ByteSource file(String name) {
    return new IcebergStore(io).file("abfss://tables@" + HOST + "/" + name, content.length);
  }

  @Test
  void eachReadAsksForItsOwnRangeAlone() throws IOException {
    try (ByteSource file = file("present")) {
      assertEquals(content.length, file.size());
      for (int offset : List.of(5_000_000, 0)) {
        byte[] bytes = new byte[300_000];
        file.read(offset, bytes);
        assertArrayEquals(Arrays.copyOfRange(content, offset, offset + bytes.length), bytes);
      }
    }
    assertEquals(List.of("5000000-5299999", "0-299999"), ranges);
  }

  @Test
  void aShortOrMissingFileFails() {
    assertThrows(EOFException.class, () -> file("present").read(content.length - 5, new byte[9]));
    IOException failure =
        assertThrows(IOException.class, () -> file("absent").read(0, new byte[9]));
    assertTrue(failure.getMessage().contains("404"), failure.getMessage());
  }
}
