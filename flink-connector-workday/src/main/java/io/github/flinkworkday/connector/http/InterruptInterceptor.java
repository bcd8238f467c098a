package io.github.flinkworkday.connector.http;

import okhttp3.Interceptor;
import okhttp3.Response;

import java.io.IOException;
import java.io.InterruptedIOException;

/**
 * While it connects, OkHttp answers an interrupt with an undeclared InterruptedException. Uncaught
 * on one of Flink's threads, that would end the whole process.
 */
final class InterruptInterceptor implements Interceptor {
    @Override
    public Response intercept(Chain chain) throws IOException {
        try {
            return proceed(chain);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        }
    }

    /** Declares the exception, so that Java lets it be caught. */
    private static Response proceed(Chain chain) throws IOException, InterruptedException {
        return chain.proceed(chain.request());
    }
}
