#include "server/api/models/sources.h"

#include "server/api/settings.h"

#include <arpa/inet.h>
#include <stdio.h>

enum reach { REACH_PUBLIC, REACH_PRIVATE, REACH_NEVER };
enum { IPV4_AT = 12 };

/* The first match decides. IPv4 is held as IPv4-mapped IPv6, so one row covers both forms. */
static const struct range {
    const char *prefix;
    unsigned bits;
    enum reach reach;
} ranges[] = {
    {"169.254.0.0", 16, REACH_NEVER},     /* link-local, with most clouds' metadata */
    {"100.100.100.200", 32, REACH_NEVER}, /* other clouds' metadata */
    {"168.63.129.16", 32, REACH_NEVER},
    {"fd00:ec2::", 32, REACH_NEVER},
    {"fd20:ce::", 32, REACH_NEVER},
    {"0.0.0.0", 8, REACH_NEVER},
    {"192.0.0.0", 24, REACH_NEVER}, /* protocol assignments */
    {"224.0.0.0", 3, REACH_NEVER},  /* multicast, reserved and broadcast */
    {"127.0.0.0", 8, REACH_PRIVATE},
    {"10.0.0.0", 8, REACH_PRIVATE},
    {"100.64.0.0", 10, REACH_PRIVATE},
    {"172.16.0.0", 12, REACH_PRIVATE},
    {"192.168.0.0", 16, REACH_PRIVATE},
    {"198.18.0.0", 15, REACH_PRIVATE},
    {"0.0.0.0", 0, REACH_PUBLIC},
    {"::1", 128, REACH_PRIVATE},
    {"fc00::", 7, REACH_PRIVATE},
    {"2001::", 32, REACH_NEVER}, /* Teredo and 6to4, which tunnel to any IPv4 address */
    {"2002::", 16, REACH_NEVER},
    {"2000::", 3, REACH_PUBLIC},
};

static struct in6_addr mapped(const void *ipv4)
{
    struct in6_addr address = {.s6_addr = {[IPV4_AT - 2] = 0xff, [IPV4_AT - 1] = 0xff}};
    memcpy(address.s6_addr + IPV4_AT, ipv4, sizeof(struct in_addr));
    return address;
}

static bool parse_address(const char *text, struct in6_addr *address)
{
    struct in_addr ipv4;
    if (inet_pton(AF_INET, text, &ipv4) != 1)
        return inet_pton(AF_INET6, text, address) == 1;
    *address = mapped(&ipv4);
    return true;
}

static bool is_within(const struct in6_addr *address, const char *prefix, unsigned bits)
{
    struct in6_addr start;
    if (!parse_address(prefix, &start))
        return false;
    bits += strchr(prefix, ':') ? 0 : 8 * IPV4_AT;
    for (unsigned bit = 0; bit < bits; bit++)
        if ((address->s6_addr[bit / 8] ^ start.s6_addr[bit / 8]) & 0x80 >> bit % 8)
            return false;
    return true;
}

static enum reach reach_of(struct in6_addr address)
{
    if (is_within(&address, "64:ff9b::", 96)) /* NAT64 leads to the IPv4 address at its end */
        address = mapped(address.s6_addr + IPV4_AT);
    for (const struct range *range = ranges; range < ranges + COUNT_OF(ranges); range++)
        if (is_within(&address, range->prefix, range->bits))
            return range->reach;
    return REACH_NEVER;
}

static bool is_literal(const struct url_host *host)
{
    struct in6_addr ignored;
    return host->name[0] == '[' || parse_address(host->name, &ignored);
}

bool source_check_host(const char *hosts, const struct url_host *host, struct error *err)
{
    char with_port[sizeof *host];
    snprintf(with_port, sizeof with_port, "%s:%s", host->name, host->port);
    return setting_lists(hosts, host->name) || setting_lists(hosts, with_port) ||
           fail(err, ERR_FORBIDDEN, "", "%s is not among the daemon's --fetch-hosts", with_port);
}

bool source_check_address(const struct url_host *host, const struct sockaddr *address,
                          bool private_names, struct error *err)
{
    enum reach reach = REACH_NEVER;
    if (address->sa_family == AF_INET)
        reach = reach_of(mapped(&((const struct sockaddr_in *)address)->sin_addr));
    else if (address->sa_family == AF_INET6)
        reach = reach_of(((const struct sockaddr_in6 *)address)->sin6_addr);
    if (reach == REACH_NEVER)
        return fail(err, ERR_FORBIDDEN, "", "%s has a link-local, metadata or reserved address",
                    host->name);
    return reach == REACH_PUBLIC || private_names || is_literal(host) ||
           fail(err, ERR_FORBIDDEN, "",
                "%s has a private address, which needs the daemon's --fetch-private", host->name);
}
