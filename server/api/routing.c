/* Matches a request to the route table. */
#include "server/api/routes.h"

#include "server/api/fhir/fhir.h"
#include "server/api/problem.h"

struct capture {
    const char *text;
    size_t length;
};

static bool path_matches(const char *pattern, const char *path, struct capture *captures)
{
    for (size_t count = 0; *pattern;) {
        if (*pattern == '{') {
            const size_t length = strcspn(path, "/");
            if (length == 0)
                return false;
            captures[count++] = (struct capture){path, length};
            path += length;
            pattern = strchr(pattern, '}') + 1;
        } else if (*pattern++ != *path++) {
            return false;
        }
    }
    return !*path;
}

static bool check_query(const struct route *route, const struct exchange *exchange,
                        struct error *err)
{
    for (const struct pair *pair = exchange->query; pair < exchange->query + exchange->query_count;
         pair++) {
        if (!setting_lists(route->query, pair->name) || !strstr(route->query, pair->name))
            return fail(err, ERR_MALFORMED, "",
                        "%s is not a query parameter of this call, which takes %s", pair->name,
                        route->query ? route->query : "none");
        if (exchange_query(exchange, pair->name) != pair->value &&
            !setting_lists(route->repeatable, pair->name))
            return fail(err, ERR_MALFORMED, "", "the query parameter %s is repeated", pair->name);
    }
    return true;
}

bool route_find(struct request *request, struct error *err)
{
    struct exchange *exchange = request->exchange;
    const char *method = strcmp(exchange->method, "HEAD") == 0 ? "GET" : exchange->method;
    for (const struct route *route = routes; route->method; route++) {
        struct capture captures[REQUEST_MAX_PARAMETERS] = {0};
        if (strcmp(route->method, method) != 0 ||
            !path_matches(route->path, exchange->path, captures))
            continue;
        request->route = route;
        for (size_t i = 0; i < REQUEST_MAX_PARAMETERS && captures[i].text; i++)
            if (!(request->parameters[i] =
                      exchange_decode(exchange, captures[i].text, captures[i].length, err)))
                return false;
        return check_query(route, exchange, err);
    }
    const char *methods = route_methods(request);
    if (*methods)
        return fail(err, ERR_METHOD, "", "this path takes %s", methods);
    return fail(err, ERR_NOT_FOUND, "", "there is no such path; GET /openapi.yaml lists them");
}

static bool starts_alike(const char *pattern, const char *path)
{
    const size_t length = 1 + strcspn(pattern + 1, "/");
    return strncmp(pattern, path, length) == 0 && (!path[length] || path[length] == '/');
}

error_writer *route_error_writer(const struct route *route, const struct exchange *exchange)
{
    for (const struct route *near = routes; !route && exchange->path && near->method; near++)
        if (near->write_error && starts_alike(near->path, exchange->path))
            route = near;
    if (route && route->write_error)
        return route->write_error;
    return fhir_is_preferred(exchange) ? fhir_error : problem_write;
}

const char *route_methods(struct request *request)
{
    const char *methods = "";
    for (const struct route *route = routes; methods && route->method; route++) {
        struct capture captures[REQUEST_MAX_PARAMETERS];
        struct error ignored;
        if (path_matches(route->path, request->exchange->path, captures) &&
            !strstr(methods, route->method))
            methods = arena_print(request->arena, &ignored, "%s%s%s", methods, *methods ? ", " : "",
                                  route->method);
    }
    return methods ? methods : "";
}
