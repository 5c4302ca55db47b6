#include "core/train/causal/picture.h"

#include "core/base/member.h"
#include "core/report/page.h"
#include "core/train/causal/placement.h"

#include <math.h>
#include <stdio.h>

enum { LINE_BYTES = 16 };

static const char INK[] = "#1c2530";

struct picture {
    const json_t *graph;
    const char *names[PLACEMENT_MAX_BOXES];
    const json_t *edges[PLACEMENT_MAX_LINKS];
    struct placement placement;
};

const char *picture_fill(const char *role)
{
    return strcmp(role, "outcome") == 0     ? "#f3b9ae"
           : strcmp(role, "predictor") == 0 ? "#fde68a"
           : strcmp(role, "parent") == 0    ? "#dbeafe"
                                            : "#ffffff";
}

bool picture_is_firm(const json_t *edge)
{
    return member_number(edge, "stability") >= 0.5;
}

/* The count of boxes if it has none. */
static size_t box_of(const struct picture *picture, const char *name)
{
    size_t box = 0;
    while (box < picture->placement.count && strcmp(picture->names[box], name) != 0)
        box++;
    return box;
}

static void add_box(struct picture *picture, const char *name)
{
    if (picture->placement.count < PLACEMENT_MAX_BOXES &&
        box_of(picture, name) == picture->placement.count)
        picture->names[picture->placement.count++] = name;
}

/* Outwards from the outcome, and then from each variable that has no path to it. */
static void choose_boxes(struct picture *picture)
{
    const json_t *edges = member_at(picture->graph, "edges"), *edge;
    add_box(picture, member_text(picture->graph, "variables.0.name"));
    for (size_t box = 0, unseen = 0; box < picture->placement.count; box++) {
        MEMBER_EACH (edge, edges) {
            if (strcmp(member_text(edge, "from"), picture->names[box]) == 0)
                add_box(picture, member_text(edge, "to"));
            else if (strcmp(member_text(edge, "to"), picture->names[box]) == 0)
                add_box(picture, member_text(edge, "from"));
        }
        while (box + 1 == picture->placement.count && unseen < json_array_size(edges))
            add_box(picture, member_text(json_array_get(edges, unseen++), "from"));
    }
}

static void choose_links(struct picture *picture)
{
    struct placement *placement = &picture->placement;
    const json_t *edge;
    MEMBER_EACH (edge, member_at(picture->graph, "edges")) {
        const size_t from = box_of(picture, member_text(edge, "from"));
        const size_t to = box_of(picture, member_text(edge, "to"));
        if (from == placement->count || to == placement->count ||
            placement->link_count == PLACEMENT_MAX_LINKS)
            continue;
        placement->links[placement->link_count][0] = from;
        placement->links[placement->link_count][1] = to;
        picture->edges[placement->link_count++] = edge;
    }
}

/* The mark's tip is at `end`, on a line that comes from `from`. */
static void draw_mark(struct buffer *out, char mark, struct point from, struct point end)
{
    if (mark == '-')
        return;
    buffer_print(out, "<g transform=\"translate(%.1f %.1f) rotate(%.1f)\">", end.x, end.y,
                 atan2(end.y - from.y, end.x - from.x) * 180 / M_PI);
    if (mark == 'o')
        buffer_print(out, "<circle cx=\"-4\" r=\"3.5\" fill=\"#fff\" stroke=\"%s\"/></g>", INK);
    else
        buffer_print(out, "<path d=\"M1 0L-9 -4V4Z\" fill=\"%s\"/></g>", INK);
}

static void draw_edge(struct buffer *out, struct point from, struct point to, const char *marks,
                      bool firm)
{
    buffer_print(out, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\"%s/>", from.x, from.y, to.x,
                 to.y, INK, firm ? "" : " stroke-dasharray=\"4 3\"");
    draw_mark(out, marks[0], to, from);
    draw_mark(out, marks[2], from, to);
    buffer_byte(out, '\n');
}

/* Where the line from a box's centre towards a point leaves the box. */
static struct point border(struct point centre, struct point towards)
{
    const double x = towards.x - centre.x, y = towards.y - centre.y;
    const double share =
        1 / fmax(fabs(x) / (BOX_WIDTH / 2.0 + 1), fabs(y) / (BOX_HEIGHT / 2.0 + 1));
    return (struct point){centre.x + share * x, centre.y + share * y};
}

/* How much of the text goes on one line: up to a break between words, and never half a letter. */
static size_t line_length(const char *text)
{
    size_t length = strlen(text);
    if (length <= LINE_BYTES)
        return length;
    for (length = LINE_BYTES; length > LINE_BYTES / 2; length--)
        if (strchr(" _.-", text[length - 1]))
            return length;
    for (length = LINE_BYTES; length > 1 && (text[length] & 0xC0) == 0x80;)
        length--;
    return length;
}

static void draw_box(struct buffer *out, struct point centre, const char *name, const char *role)
{
    buffer_text(out, "<g><title>");
    page_text(out, name);
    buffer_print(out,
                 "</title><rect x=\"%.1f\" y=\"%.1f\" width=\"%d\" height=\"%d\" rx=\"5\" "
                 "fill=\"%s\" stroke=\"#55616e\" stroke-width=\"%s\"/>",
                 centre.x - BOX_WIDTH / 2.0, centre.y - BOX_HEIGHT / 2.0, BOX_WIDTH, BOX_HEIGHT,
                 picture_fill(role), strcmp(role, "outcome") == 0 ? "2" : "0.7");
    const int lines = name[line_length(name)] ? 2 : 1;
    for (int i = 0; i < lines; i++) {
        char line[LINE_BYTES + 1];
        snprintf(line, sizeof line, "%.*s", (int)line_length(name), name);
        name += strlen(line);
        buffer_print(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\" font-size=\"10\">",
                     centre.x, centre.y + 9.5 + 12 * i - 6 * lines);
        page_text(out, line);
        buffer_text(out, i && *name ? "…</text>" : "</text>");
    }
    buffer_text(out, "</g>\n");
}

void picture_graph(struct buffer *out, const json_t *artefact, const json_t *graph)
{
    (void)artefact;
    struct picture picture = {graph};
    const struct placement *placement = &picture.placement;
    const json_t *variable;
    choose_boxes(&picture);
    choose_links(&picture);
    placement_find(&picture.placement);
    page_figure(out, "The partial ancestral graph", PAGE_WIDTH, (int)placement->height);
    for (size_t i = 0; i < placement->link_count; i++) {
        const struct point from = placement->centres[placement->links[i][0]];
        const struct point to = placement->centres[placement->links[i][1]];
        draw_edge(out, border(from, to), border(to, from), member_text(picture.edges[i], "marks"),
                  picture_is_firm(picture.edges[i]));
    }
    MEMBER_EACH (variable, member_at(graph, "variables")) {
        const size_t box = box_of(&picture, member_text(variable, "name"));
        if (box < placement->count)
            draw_box(out, placement->centres[box], picture.names[box],
                     member_text(variable, "role"));
    }
    char caption[200] = "Variables without an edge are not drawn.";
    const size_t edges = json_array_size(member_at(graph, "edges"));
    if (placement->link_count < edges)
        snprintf(
            caption, sizeof caption,
            "The %zu variables nearest the outcome, with %zu of the %zu edges. The table below "
            "and the DOT file have all of them.",
            placement->count, placement->link_count, edges);
    page_figure_end(out, caption);
}

void picture_legend(struct buffer *out, const json_t *artefact, const json_t *graph)
{
    static const char *const edges[][2] = {
        {"-->", "A is a cause of B, perhaps through things that were not measured."},
        {"o->", "B does not cause A. Either A causes B, or something hidden causes both, or both."},
        {"<->", "Neither causes the other: something hidden causes both."},
        {"o-o", "They are tied, and the data cannot say how."},
        {"o-o", "Dashed: under half of the subsamples had this edge."},
    };
    static const char *const boxes[][2] = {{"outcome", "the outcome"},
                                           {"predictor", "a predictor"},
                                           {"parent", "used to estimate a predictor"},
                                           {"other", "not in the model"}};
    (void)artefact;
    (void)graph;
    page_figure(out, "How to read it", PAGE_WIDTH, 146);
    for (size_t i = 0; i < COUNT_OF(edges); i++) {
        const double y = 14 + 19 * (double)i;
        draw_edge(out, (struct point){16, y}, (struct point){76, y}, edges[i][0],
                  i + 1 < COUNT_OF(edges));
        buffer_print(
            out,
            "<g transform=\"translate(0 %g)\"><text x=\"4\">A</text><text x=\"81\">B</text>"
            "<text x=\"104\">%s</text></g>\n",
            y + 4, edges[i][1]);
    }
    for (size_t i = 0; i < COUNT_OF(boxes); i++)
        draw_box(out, (struct point){54 + 112 * (double)i, 126}, boxes[i][1], boxes[i][0]);
    page_figure_end(out, "An arrowhead says that its end is not a cause of the other, a plain end "
                         "that it is, and a circle that the data leave it open.");
}
