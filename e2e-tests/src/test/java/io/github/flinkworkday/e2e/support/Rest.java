package io.github.flinkworkday.e2e.support;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;

/** A cluster's REST API. */
public final class Rest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public final String address;

    Rest(String address) {
        this.address = address;
    }

    public JsonNode get(String path) throws IOException {
        return JSON.readTree(send(request(path)));
    }

    JsonNode send(String method, String path, Map<String, ?> body) throws IOException {
        byte[] json = JSON.writeValueAsBytes(body);
        return JSON.readTree(
                send(request(path).method(method, HttpRequest.BodyPublishers.ofByteArray(json))));
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://" + address + path))
                .timeout(Wait.DEADLINE);
    }

    private static String send(HttpRequest.Builder request) throws IOException {
        try {
            HttpResponse<String> response =
                    HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() >= 300) {
                throw new IOException(response + ": " + response.body());
            }
            return response.body();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }
}
