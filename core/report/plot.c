#include "core/report/plot.h"

#include "core/base/member.h"

#include <math.h>
#include <stdio.h>

enum { LINE_HEIGHT = 16, PLOT_HEIGHT = 250, LEGEND_COLUMN = 150, MAX_LEGEND_BYTES = 22 };

static const struct style {
    const char *colour, *dashes;
} styles[] = {{"#0b5cad", "none"}, {"#d55e00", "6 3"},  {"#00805e", "2 2"}, {"#8e44ad", "8 2 2 2"},
              {"#946c00", "4 4"},  {"#1c2530", "10 3"}, {"#8792a0", "3 3"}};

static const struct style *style_of(size_t series)
{
    return &styles[series < COUNT_OF(styles) ? series : series % PLOT_SERIES];
}

static double position(const struct axis *axis, double marked, double from, double to)
{
    const double low = scale_mark(&axis->marks, 0),
                 high = scale_mark(&axis->marks, axis->marks.steps);
    return from + (to - from) * (marked - low) / (high - low);
}

static double across(const struct plot *plot, double x)
{
    return position(&plot->x, x, plot->left, plot->right);
}

static double down(const struct plot *plot, double y)
{
    return position(&plot->y, plot->y.kind == AXIS_LOG10 ? log10(y) : y, plot->bottom, plot->top);
}

static void label(const struct plot *plot, double x, double y, const char *anchor,
                  const char *colour, const char *text)
{
    buffer_print(plot->out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\" fill=\"%s\">", x, y,
                 anchor, colour);
    page_text(plot->out, text);
    buffer_text(plot->out, "</text>\n");
}

static void rule(const struct plot *plot, double x1, double y1, double x2, double y2,
                 const char *colour, const char *dashes, double width)
{
    if (isfinite(x1 + y1 + x2 + y2))
        buffer_print(plot->out,
                     "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\" stroke-dasharray=\"%s\" "
                     "stroke-width=\"%g\"/>\n",
                     x1, y1, x2, y2, colour, dashes, width);
}

static void draw_axis(const struct plot *plot, const struct axis *axis)
{
    const bool upright = axis == &plot->y;
    for (size_t i = 0; i <= axis->marks.steps; i++) {
        const double mark = scale_mark(&axis->marks, i);
        char text[32];
        if (axis->kind == AXIS_COUNTING && (i == 0 || i == axis->marks.steps))
            continue;
        snprintf(text, sizeof text, axis->kind == AXIS_PERCENT ? "%.8g%%" : "%.8g",
                 axis->kind == AXIS_PERCENT ? 100 * mark
                 : axis->kind == AXIS_LOG10 ? pow(10, mark)
                                            : mark + 0.0);
        if (upright) {
            const double y = position(axis, mark, plot->bottom, plot->top);
            rule(plot, plot->left, y, plot->right, y, "#e4e8ec", "none", 1);
            label(plot, plot->left - 6, y + 4, "end", "#55616e", text);
        } else {
            const double x = across(plot, mark);
            rule(plot, x, plot->bottom, x, plot->bottom + 4, "#55616e", "none", 1);
            label(plot, x, plot->bottom + LINE_HEIGHT, "middle", "#55616e", text);
        }
    }
}

void plot_begin(struct plot *plot)
{
    const int width = plot->wide ? PAGE_WIDTH : PAGE_HALF_WIDTH;
    plot->left = plot->table_rows ? 140 : 54;
    plot->right = width - 18;
    plot->top = 12 + LINE_HEIGHT * (double)(plot->legend_rows ? plot->legend_rows : 1);
    plot->bottom = plot->top + PLOT_HEIGHT;
    page_figure(plot->out, plot->title, width,
                (int)plot->bottom + 40 + LINE_HEIGHT * (int)plot->table_rows);
    draw_axis(plot, &plot->y);
    draw_axis(plot, &plot->x);
    rule(plot, plot->left, plot->bottom, plot->right, plot->bottom, "#55616e", "none", 1);
    label(plot, (plot->left + plot->right) / 2, plot->bottom + 33, "middle", "#1c2530",
          plot->x.title);
    buffer_text(plot->out, "<g transform=\"rotate(-90)\">");
    label(plot, -(plot->top + plot->bottom) / 2, plot->left - 43, "middle", "#1c2530",
          plot->y.title);
    buffer_text(plot->out, "</g>\n");
}

void plot_end(struct plot *plot, const char *caption)
{
    page_figure_end(plot->out, caption);
}

/* Cut between characters, so that a long name does not run into its neighbour. */
static void short_label(const struct plot *plot, double x, double y, const char *colour,
                        const char *name)
{
    char text[MAX_LEGEND_BYTES + 8];
    int length = (int)strnlen(name, MAX_LEGEND_BYTES);
    while (length && (name[length] & 0xc0) == 0x80)
        length--;
    snprintf(text, sizeof text, "%.*s%s", length, name, name[length] ? "…" : "");
    label(plot, x, y, "start", colour, text);
}

static void marker(const struct plot *plot, size_t series, double x, double y)
{
    const char *colour = style_of(series)->colour;
    if (isfinite(x + y))
        buffer_print(plot->out,
                     "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" stroke=\"%s\" stroke-width=\"1.4\" "
                     "fill=\"%s\"/>\n",
                     x, y, colour, series % 2 ? "#fff" : colour);
}

static void box(const struct plot *plot, size_t series, double x, double y, double width,
                double height)
{
    if (isfinite(x + y + width + height))
        buffer_print(plot->out,
                     "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\" "
                     "opacity=\"%s\"/>\n",
                     x, y, width, height, style_of(series)->colour, series ? "1" : "0.5");
}

void plot_legend(struct plot *plot, enum legend kind, size_t series, const char *name)
{
    const size_t columns = plot->wide ? 4 : 2;
    const size_t row = plot->legends / columns, column = plot->legends++ % columns;
    const double x = plot->left + LEGEND_COLUMN * (double)column,
                 y = 12 + LINE_HEIGHT * (double)row;
    if (kind == LEGEND_POINT)
        marker(plot, series, x + 12, y);
    else if (kind == LEGEND_BAR)
        box(plot, series, x + 8, y - 5, 10, 10);
    else
        rule(plot, x, y, x + 18, y, style_of(series)->colour, style_of(series)->dashes, 2);
    short_label(plot, x + 23, y + 4, "#1c2530", name);
}

void plot_segment(struct plot *plot, size_t series, double x1, double y1, double x2, double y2)
{
    rule(plot, across(plot, x1), down(plot, y1), across(plot, x2), down(plot, y2),
         style_of(series)->colour, style_of(series)->dashes, 1);
}

static double number_at(const json_t *array, size_t index)
{
    return member_number(json_array_get(array, index), "");
}

static void vertex(const struct plot *plot, double x, double y)
{
    if (isfinite(across(plot, x) + down(plot, y)))
        buffer_print(plot->out, "%.1f,%.1f ", across(plot, x), down(plot, y));
}

void plot_line(struct plot *plot, size_t series, const json_t *xs, const json_t *ys, bool steps)
{
    /* An inner picture clips what leaves the plot. */
    const double x = plot->left - 1, y = plot->top - 1, width = plot->right - plot->left + 2;
    buffer_print(
        plot->out,
        "<svg x=\"%g\" y=\"%g\" width=\"%g\" height=\"%d\" viewBox=\"%g %g %g %d\">"
        "<polyline fill=\"none\" stroke=\"%s\" stroke-dasharray=\"%s\" stroke-width=\"1.8\" "
        "stroke-linejoin=\"round\" points=\"",
        x, y, width, PLOT_HEIGHT + 2, x, y, width, PLOT_HEIGHT + 2, style_of(series)->colour,
        style_of(series)->dashes);
    for (size_t i = 0; i < json_array_size(xs); i++) {
        if (steps && i)
            vertex(plot, number_at(xs, i), number_at(ys, i - 1));
        vertex(plot, number_at(xs, i), number_at(ys, i));
    }
    buffer_text(plot->out, "\"/></svg>\n");
}

void plot_step_band(struct plot *plot, size_t series, const json_t *xs, const json_t *lows,
                    const json_t *highs)
{
    const size_t count = json_array_size(xs);
    buffer_print(plot->out, "<polygon fill=\"%s\" opacity=\"0.1\" points=\"",
                 style_of(series)->colour);
    for (size_t i = 1; i < count; i++) {
        vertex(plot, number_at(xs, i - 1), number_at(highs, i - 1));
        vertex(plot, number_at(xs, i), number_at(highs, i - 1));
    }
    for (size_t i = count; i > 1; i--) {
        vertex(plot, number_at(xs, i - 1), number_at(lows, i - 2));
        vertex(plot, number_at(xs, i - 2), number_at(lows, i - 2));
    }
    buffer_text(plot->out, "\"/>\n");
}

void plot_point(struct plot *plot, size_t series, double x, double y, double low, double high)
{
    const char *colour = style_of(series)->colour;
    x = across(plot, x);
    if (isfinite(low + high))
        rule(plot, x, fmin(down(plot, low), plot->bottom), x, fmax(down(plot, high), plot->top),
             colour, "none", 1);
    marker(plot, series, x, down(plot, y));
}

void plot_bar(struct plot *plot, size_t series, double from_x, double to_x, double y)
{
    if (y > 0)
        box(plot, series, across(plot, from_x), down(plot, y),
            across(plot, to_x) - across(plot, from_x), plot->bottom - down(plot, y));
}

void plot_table_cell(struct plot *plot, size_t series, size_t row, double x, const char *text)
{
    const double y = plot->bottom + 50 + LINE_HEIGHT * (double)row;
    const char *colour = series == PLOT_GUIDE ? "#1c2530" : style_of(series)->colour;
    if (isnan(x))
        short_label(plot, 0, y, colour, text);
    else
        label(plot, across(plot, x), y, "middle", colour, text);
}
