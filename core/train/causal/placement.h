/* Places a small graph's boxes on a grid, so that none can overlap, with edges that are short and
 * seldom cross each other or a box. The same graph always gets the same places. */
#pragma once

#include <stddef.h>

enum { PLACEMENT_MAX_BOXES = 36, PLACEMENT_MAX_LINKS = 100 };
enum { BOX_WIDTH = 100, BOX_HEIGHT = 30 };

struct point {
    double x, y;
};

struct placement {
    size_t count, link_count;
    size_t links[PLACEMENT_MAX_LINKS][2];
    /* Set by placement_find. */
    struct point centres[PLACEMENT_MAX_BOXES];
    double height; /* the width is the page's */
};

void placement_find(struct placement *placement);
