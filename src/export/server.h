/* An HTTP server with one page, /metrics, whose text is made beforehand. */
#pragma once

#include "base/error.h"
#include "export/exposition.h"

#include <sys/socket.h>

struct listen_address {
    struct sockaddr_storage socket;
    socklen_t length;
};

/* HOST:PORT, [HOST]:PORT, :PORT for every address, or PORT for loopback. Hosts are numeric. */
bool listen_address_parse(const char *text, struct listen_address *address, struct error *err);

struct server;

/* Answers on a thread of its own; with 503 until there is a page. */
struct server *server_start(const struct listen_address *address, struct error *err);
void server_stop(struct server *server);

/* Such as "http://127.0.0.1:9464/metrics", with the port that the kernel chose for 0. */
const char *server_url(const struct server *server);
/* Takes the exposition. Any thread may call. */
void server_publish(struct server *server, struct exposition *exposition);
