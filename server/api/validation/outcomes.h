/* Posting what became of the patients of past scores, and reading that again. */
#pragma once

#include "server/api/request.h"

request_step outcome_post, outcome_get, outcomes_post;
