/* A causal graph in SVG. `graph` is an artefact's about.training.graph. */
#pragma once

#include "core/report/figures.h"

/* The variables nearest the outcome, as many as a page can show. */
figure picture_graph;
figure picture_legend;

/* The colour of a variable's box. */
const char *picture_fill(const char *role);
/* Whether enough subsamples had the edge for it to be drawn solid. */
bool picture_is_firm(const json_t *edge);
