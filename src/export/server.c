#include "export/server.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/shared_object.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <microhttpd.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CONNECTIONS = 512, IDLE_SECONDS = 10 };

/* Loaded only here: with the TLS libraries that it brings, it would slow every command's start. */
struct http_library {
    __typeof__(MHD_start_daemon) *start_daemon;
    __typeof__(MHD_stop_daemon) *stop_daemon;
    __typeof__(MHD_lookup_connection_value) *lookup_connection_value;
    __typeof__(MHD_create_response_from_buffer) *create_response_from_buffer;
    __typeof__(MHD_add_response_header) *add_response_header;
    __typeof__(MHD_queue_response) *queue_response;
    __typeof__(MHD_destroy_response) *destroy_response;
};

struct server {
    struct http_library http;
    struct MHD_Daemon *daemon;
    char url[INET6_ADDRSTRLEN + 32];
    pthread_mutex_t mutex;
    struct exposition *exposition;
    struct buffer page; /* only the daemon's one thread uses it */
};

static bool load_library(struct http_library *http, struct error *err)
{
#define FIND(name)                                                                                 \
    {                                                                                              \
        "MHD_" #name, &http->name                                                                  \
    }
    const struct shared_function functions[] = {
        FIND(start_daemon),
        FIND(stop_daemon),
        FIND(lookup_connection_value),
        FIND(create_response_from_buffer),
        FIND(add_response_header),
        FIND(queue_response),
        FIND(destroy_response),
        {NULL, NULL},
    };
    return shared_object_load("libmicrohttpd.so.12", "libmicrohttpd12", functions, err);
}

static enum MHD_Result respond(struct server *server, struct MHD_Connection *connection,
                               unsigned status, const char *type)
{
    const struct http_library *http = &server->http;
    char *text = buffer_text(&server->page);
    struct MHD_Response *response =
        http->create_response_from_buffer(server->page.length, text, MHD_RESPMEM_MUST_COPY);
    if (response == NULL) {
        return MHD_NO;
    }
    http->add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    const enum MHD_Result result = http->queue_response(connection, status, response);
    http->destroy_response(response);
    return result;
}

static enum MHD_Result respond_in_words(struct server *server, struct MHD_Connection *connection,
                                        unsigned status, const char *words)
{
    buffer_add_text(&server->page, words);
    return respond(server, connection, status, "text/plain; charset=utf-8");
}

static enum MHD_Result respond_with_metrics(struct server *server,
                                            struct MHD_Connection *connection)
{
    const char *accepted =
        server->http.lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_ACCEPT);
    const bool open = accepted != NULL && strstr(accepted, "application/openmetrics-text") != NULL;
    pthread_mutex_lock(&server->mutex);
    const bool ready = server->exposition != NULL;
    if (ready) {
        exposition_write(server->exposition, open ? DIALECT_OPENMETRICS : DIALECT_PROMETHEUS, false,
                         &server->page);
    }
    pthread_mutex_unlock(&server->mutex);
    if (!ready) {
        return respond_in_words(server, connection, MHD_HTTP_SERVICE_UNAVAILABLE, "starting\n");
    }
    return respond(server, connection, MHD_HTTP_OK,
                   open ? "application/openmetrics-text; version=1.0.0; charset=utf-8"
                        : "text/plain; version=0.0.4; charset=utf-8");
}

/* NOLINTBEGIN(readability-non-const-parameter): the library fixes this signature. */
static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **request_state)
/* NOLINTEND(readability-non-const-parameter) */
{
    (void)version;
    (void)upload;
    (void)upload_size;
    (void)request_state;
    struct server *server = context;
    buffer_clear(&server->page);
    if (!text_equals(method, "GET") && !text_equals(method, "HEAD")) {
        return respond_in_words(server, connection, MHD_HTTP_METHOD_NOT_ALLOWED, "only GET\n");
    }
    if (text_equals(url, "/metrics")) {
        return respond_with_metrics(server, connection);
    }
    return respond_in_words(server, connection,
                            text_equals(url, "/") ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND,
                            "heaptop serves /metrics\n");
}

static void name_url(const struct sockaddr_storage *bound, char *url, size_t size)
{
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    memcpy(&v4, bound, sizeof v4);
    memcpy(&v6, bound, sizeof v6);
    const bool is_v6 = bound->ss_family == AF_INET6;
    char host[INET6_ADDRSTRLEN] = "";
    inet_ntop(bound->ss_family, is_v6 ? (const void *)&v6.sin6_addr : (const void *)&v4.sin_addr,
              host, sizeof host);
    snprintf(url, size, is_v6 ? "http://[%s]:%u/metrics" : "http://%s:%u/metrics", host,
             ntohs(is_v6 ? v6.sin6_port : v4.sin_port));
}

static int open_listener(struct server *server, const struct listen_address *address,
                         struct error *err)
{
    const int on = 1;
    struct listen_address bound = *address;
    struct sockaddr *name = (struct sockaddr *)&bound.socket;
    name_url(&bound.socket, server->url, sizeof server->url);
    int fd = socket(name->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        bind(fd, name, bound.length) != 0 || listen(fd, SOMAXCONN) != 0 ||
        getsockname(fd, name, &bound.length) != 0) {
        error_set_errno(err, "cannot serve %s", server->url);
        error_advise(err, "choose another address or port with --listen");
        file_close(&fd);
    }
    name_url(&bound.socket, server->url, sizeof server->url);
    return fd;
}

struct server *server_start(const struct listen_address *address, struct error *err)
{
    struct server *server = memory_alloc(1, sizeof *server);
    pthread_mutex_init(&server->mutex, NULL);
    int fd = load_library(&server->http, err) ? open_listener(server, address, err) : -1;
    if (fd >= 0) {
        /* One thread that never blocks on a client, so a slow one holds up no other. */
        server->daemon = server->http.start_daemon(
            MHD_USE_AUTO_INTERNAL_THREAD, 0, NULL, NULL, answer, server, MHD_OPTION_LISTEN_SOCKET,
            fd, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
            MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    }
    if (server->daemon == NULL) {
        if (fd >= 0) {
            error_set_errno(err, "cannot start the HTTP server");
        }
        free(server);
        return NULL;
    }
    return server;
}

void server_stop(struct server *server)
{
    server->http.stop_daemon(server->daemon);
    server_publish(server, NULL);
    buffer_free(&server->page);
    free(server);
}

const char *server_url(const struct server *server)
{
    return server->url;
}

void server_publish(struct server *server, struct exposition *exposition)
{
    pthread_mutex_lock(&server->mutex);
    struct exposition *old = server->exposition;
    server->exposition = exposition;
    pthread_mutex_unlock(&server->mutex);
    if (old != NULL) {
        exposition_free(old);
    }
}
