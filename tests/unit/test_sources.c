/* Pure functions only: nothing here opens a socket. */
#include "server/api/models/sources.h"

#include <arpa/inet.h>
#include <criterion/criterion.h>

static bool allowed(const char *name, const char *text, bool private_names)
{
    struct sockaddr_in ipv4 = {.sin_family = AF_INET};
    struct sockaddr_in6 ipv6 = {.sin6_family = AF_INET6};
    struct url_host host = {0};
    struct error err;
    strncpy(host.name, name, sizeof host.name - 1);
    const bool is_ipv4 = inet_pton(AF_INET, text, &ipv4.sin_addr) == 1;
    cr_assert(is_ipv4 || inet_pton(AF_INET6, text, &ipv6.sin6_addr) == 1, "%s", text);
    return source_check_address(&host, is_ipv4 ? (void *)&ipv4 : (void *)&ipv6, private_names,
                                &err);
}

Test(sources, reaches_public_addresses_right_up_to_each_range)
{
    const char *const addresses[] = {"9.255.255.255",       "11.0.0.0",        "100.63.255.255",
                                     "100.128.0.0",         "169.253.255.255", "169.255.0.0",
                                     "172.15.255.255",      "172.32.0.0",      "192.169.0.0",
                                     "223.255.255.255",     "2001:db8::1",     "::ffff:203.0.113.7",
                                     "64:ff9b::203.0.113.7"};
    for (size_t i = 0; i < COUNT_OF(addresses); i++)
        cr_expect(allowed("models.example", addresses[i], false), "%s", addresses[i]);
}

Test(sources, reaches_a_private_address_only_if_told_to_or_listed_by_address)
{
    const char *const addresses[] = {
        "127.0.0.1",        "127.255.255.255", "10.0.0.0",         "172.16.0.0",
        "172.31.255.255",   "192.168.1.1",     "100.64.0.1",       "::1",
        "fc00::1",          "fdff::1",         "::ffff:127.0.0.1", "::ffff:10.1.2.3",
        "64:ff9b::10.1.2.3"};
    for (size_t i = 0; i < COUNT_OF(addresses); i++) {
        cr_expect_not(allowed("models.example", addresses[i], false), "%s", addresses[i]);
        cr_expect(allowed("models.example", addresses[i], true), "%s", addresses[i]);
    }
    cr_expect(allowed("10.1.2.3", "10.1.2.3", false));
    cr_expect(allowed("[::1]", "::1", false));
    cr_expect_not(allowed("10.1.2.3.example", "10.1.2.3", false));
}

Test(sources, never_reaches_link_local_metadata_or_reserved_addresses)
{
    const char *const addresses[] = {"169.254.169.254",
                                     "169.254.0.1",
                                     "::ffff:169.254.169.254",
                                     "::169.254.169.254",
                                     "64:ff9b::169.254.169.254",
                                     "2002:a9fe:a9fe::1",
                                     "fd00:ec2::254",
                                     "100.100.100.200",
                                     "168.63.129.16",
                                     "192.0.0.192",
                                     "fe80::1",
                                     "0.0.0.0",
                                     "::",
                                     "224.0.0.1",
                                     "255.255.255.255",
                                     "ff02::1"};
    for (size_t i = 0; i < COUNT_OF(addresses); i++)
        cr_expect_not(allowed(addresses[i], addresses[i], true), "%s", addresses[i]);
}

Test(sources, matches_whole_hosts_and_ports)
{
    const struct {
        const char *url;
        bool listed;
    } cases[] = {
        {"https://A.example/m", true},
        {"http://a.example:81/m", true},
        {"https://b.example/m", true},
        {"https://[fc00::1]:8443/m", true},
        {"http://b.example/m", false},
        {"https://xa.example/m", false},
        {"https://a.example.c.example/m", false},
        {"https://a.example@c.example/m", false},
        {"https://c.example/a.example", false},
        {"https://c.example#@a.example", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct url_host host;
        struct error err;
        cr_assert(fetch_host(cases[i].url, &host, &err), "%s", cases[i].url);
        cr_expect_eq(source_check_host("a.example, b.example:443,[fc00::1]:8443", &host, &err),
                     cases[i].listed, "%s", cases[i].url);
        cr_expect_not(source_check_host(NULL, &host, &err));
    }
}
