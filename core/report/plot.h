/* Plots in SVG, as figures of a page. Values are in the data's units, and one that is not finite
 * is not drawn. Series differ in dash and marker as well as colour, so they survive a grey print.
 */
#pragma once

#include "core/report/page.h"
#include "core/stats/scale.h"

#include <jansson.h>

enum { PLOT_SERIES = 6, PLOT_GUIDE = PLOT_SERIES /* the style of a reference line */ };

struct axis {
    const char *title;
    struct scale marks;
    enum { AXIS_PLAIN, AXIS_PERCENT, AXIS_LOG10 /* marks are exponents */, AXIS_COUNTING } kind;
};

struct plot {
    struct buffer *out;
    const char *title;
    struct axis x, y;
    bool wide;
    size_t legend_rows, table_rows; /* room to leave above the plot, and below it */

    /* Set by plot_begin. */
    double left, right, top, bottom;
    size_t legends;
};

void plot_begin(struct plot *plot);
void plot_end(struct plot *plot, const char *caption);

enum legend { LEGEND_LINE, LEGEND_POINT, LEGEND_BAR };
void plot_legend(struct plot *plot, enum legend kind, size_t series, const char *name);
void plot_segment(struct plot *plot, size_t series, double x1, double y1, double x2, double y2);
/* `xs` and `ys` are arrays of numbers. With `steps`, each y holds until the next x. */
void plot_line(struct plot *plot, size_t series, const json_t *xs, const json_t *ys, bool steps);
void plot_step_band(struct plot *plot, size_t series, const json_t *xs, const json_t *lows,
                    const json_t *highs);
void plot_point(struct plot *plot, size_t series, double x, double y, double low, double high);
void plot_bar(struct plot *plot, size_t series, double from_x, double to_x, double y);
/* A row of the table under the plot has its name at NaN. */
void plot_table_cell(struct plot *plot, size_t series, size_t row, double x, const char *text);
