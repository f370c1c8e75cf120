/* Linked in place of export/server.c: libmicrohttpd needs libraries that have no static form. */
#include "export/server.h"

#include <stdlib.h>

struct server *server_start(const struct listen_address *address, struct error *err)
{
    (void)address;
    error_set(err, "the static binary leaves out 'serve'");
    error_advise(err, "install the package, or use 'heaptop export --format prometheus'");
    return NULL;
}

/* These take a server, and there never is one. */

void server_stop(struct server *server)
{
    (void)server;
    abort();
}

const char *server_url(const struct server *server)
{
    (void)server;
    abort();
}

void server_publish(struct server *server, struct exposition *exposition)
{
    (void)server;
    (void)exposition;
    abort();
}
