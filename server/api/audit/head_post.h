/* Sends the signed head to --head-url, so that a copy is kept outside the data folder. */
#pragma once

#include "server/program/ticker.h"

/* Its context is the service. */
ticker_job head_post;
