/* Seeded random numbers for statistics, never for secrets: Blackman and Vigna's xoshiro256++.
 *
 * A parallel task takes the stream of its own index, so results do not depend on threads. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct random {
    uint64_t state[4];
};

struct random random_stream(uint64_t seed, uint64_t index);

static inline uint64_t random_bits(struct random *random)
{
    uint64_t *state = random->state;
    const uint64_t sum = state[0] + state[3], shifted = state[1] << 17;
    const uint64_t bits = (sum << 23 | sum >> 41) + state[0];
    state[2] ^= state[0];
    state[3] ^= state[1];
    state[1] ^= state[2];
    state[0] ^= state[3];
    state[2] ^= shifted;
    state[3] = state[3] << 45 | state[3] >> 19;
    return bits;
}

/* From 0 to limit - 1. The bias, limit / 2^64, is too small for any sample to show. */
static inline size_t random_below(struct random *random, size_t limit)
{
    return (size_t)(__extension__(unsigned __int128) random_bits(random) * limit >> 64);
}

/* Strictly between 0 and 1. */
static inline double random_uniform(struct random *random)
{
    return ((double)(random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

double random_normal(struct random *random);
void random_shuffle(struct random *random, size_t *items, size_t count);
