#include "export/server.h"

#include "base/text.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_PORT = 65535 };

bool listen_address_parse(const char *text, struct listen_address *address, struct error *err)
{
    const char *colon = strrchr(text, ':');
    const char *digits = colon != NULL ? colon + 1 : text;
    const long port = strtol(digits, NULL, 10);
    const size_t bracket = text[0] == '[' && colon != NULL && colon[-1] == ']';
    char host[INET6_ADDRSTRLEN] = "localhost";
    if (colon != NULL) {
        text_copy_bytes(host, sizeof host, text + bracket, (size_t)(colon - text) - 2 * bracket);
    }
    const char *numeric = text_equals(host, "localhost") ? "127.0.0.1"
                          : host[0] == '\0'              ? "0.0.0.0"
                                                         : host;
    struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)port)};
    if (digits[0] == '\0' || digits[strspn(digits, "0123456789")] != '\0' || port > LARGEST_PORT ||
        (bracket ? inet_pton(AF_INET6, host, &v6.sin6_addr)
                 : inet_pton(AF_INET, numeric, &v4.sin_addr)) != 1) {
        error_set(err, "--listen: '%s' is not an address and a port", text);
        return error_advise(err, "write 127.0.0.1:9464, [::1]:9464, or :9464 for every address");
    }
    *address = (struct listen_address){.length = bracket ? sizeof v6 : sizeof v4};
    memcpy(&address->socket, bracket ? (const void *)&v6 : (const void *)&v4, address->length);
    return true;
}
