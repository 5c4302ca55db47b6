/* Simulated annealing, in which a move swaps what two cells hold. */
#include "core/train/causal/placement.h"

#include "core/report/page.h"
#include "core/stats/random.h"

#include <math.h>
#include <stdbool.h>

enum { COLUMNS = 5, COLUMN_WIDTH = 140, ROW_HEIGHT = 68, MARGIN = 8, MOVES_PER_BOX = 2500 };
enum { MAX_CELLS = 2 * PLACEMENT_MAX_BOXES + 2 * COLUMNS };

static const double CROSSING = 4, THROUGH_BOX = 30, FIRST_HEAT = 12, LAST_HEAT = 0.1;

/* Every second row is shifted by half a cell, which keeps most lines clear of other boxes. */
static struct point centre_of(size_t cell)
{
    const size_t row = cell / COLUMNS;
    return (struct point){((double)(cell % COLUMNS) + (double)(row % 2) / 2) * COLUMN_WIDTH,
                          (double)row * ROW_HEIGHT};
}

static double side_of(struct point a, struct point b, struct point c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static bool passes_through(struct point a, struct point b, struct point box)
{
    const double across = BOX_WIDTH / 2.0 + 4, down = BOX_HEIGHT / 2.0 + 4;
    return fabs(2 * box.x - a.x - b.x) < fabs(a.x - b.x) + 2 * across &&
           fabs(2 * box.y - a.y - b.y) < fabs(a.y - b.y) + 2 * down &&
           fabs(side_of(a, b, box)) < fabs(b.x - a.x) * down + fabs(b.y - a.y) * across;
}

static double crossings_of(const struct placement *placement, struct point a, struct point b)
{
    double count = 0;
    for (size_t i = 0; i < placement->link_count; i++) {
        const struct point c = placement->centres[placement->links[i][0]];
        const struct point d = placement->centres[placement->links[i][1]];
        count += side_of(a, b, c) * side_of(a, b, d) < 0 && side_of(c, d, a) * side_of(c, d, b) < 0;
    }
    return count;
}

/* The part of the picture's untidiness that changes when these two move. */
static double cost_around(const struct placement *placement, size_t one, size_t other)
{
    double cost = 0;
    for (size_t i = 0; i < placement->link_count; i++) {
        const size_t from = placement->links[i][0], to = placement->links[i][1];
        const struct point a = placement->centres[from], b = placement->centres[to];
        const bool moves = from == one || from == other || to == one || to == other;
        for (size_t box = 0; box < placement->count; box++)
            if ((moves || box == one || box == other) && box != from && box != to)
                cost += THROUGH_BOX * passes_through(a, b, placement->centres[box]);
        if (moves)
            cost += ((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y)) / 1e4 +
                    CROSSING * crossings_of(placement, a, b);
    }
    return cost;
}

/* Boxes from placement->count on are empty cells. */
static void swap_cells(struct placement *placement, size_t *cells, size_t one, size_t other)
{
    const size_t cell = cells[one];
    cells[one] = cells[other];
    cells[other] = cell;
    placement->centres[one] = centre_of(cells[one]);
    if (other < placement->count)
        placement->centres[other] = centre_of(cells[other]);
}

static void fit_to_page(struct placement *placement)
{
    struct point low = {INFINITY, INFINITY}, high = {0, 0};
    for (const struct point *at = placement->centres; at < placement->centres + placement->count;
         at++) {
        low = (struct point){fmin(low.x, at->x), fmin(low.y, at->y)};
        high = (struct point){fmax(high.x, at->x), fmax(high.y, at->y)};
    }
    for (size_t i = 0; i < placement->count; i++) {
        placement->centres[i].x += (PAGE_WIDTH - low.x - high.x) / 2;
        placement->centres[i].y += MARGIN + BOX_HEIGHT / 2.0 - low.y;
    }
    placement->height = high.y - low.y + BOX_HEIGHT + 2 * MARGIN;
}

void placement_find(struct placement *placement)
{
    const size_t cell_count = (3 * placement->count / 2 / COLUMNS + 1) * COLUMNS;
    const size_t moves = MOVES_PER_BOX * placement->count;
    struct random random = random_stream(1, 0);
    size_t cells[MAX_CELLS];
    for (size_t i = 0; i < MAX_CELLS; i++)
        cells[i] = i;
    for (size_t i = 0; i < placement->count; i++)
        placement->centres[i] = centre_of(i);
    for (size_t move = 0; move < moves; move++) {
        const double heat = FIRST_HEAT * pow(LAST_HEAT / FIRST_HEAT, (double)move / (double)moves);
        const size_t one = random_below(&random, placement->count);
        const size_t other = random_below(&random, cell_count);
        const double before = cost_around(placement, one, other);
        swap_cells(placement, cells, one, other);
        if (cost_around(placement, one, other) - before > -heat * log(random_uniform(&random)))
            swap_cells(placement, cells, one, other);
    }
    fit_to_page(placement);
}
