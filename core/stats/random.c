#include "core/stats/random.h"

#include <math.h>

/* SplitMix64, which spreads neighbouring seeds over the whole state. */
static uint64_t split(uint64_t *counter)
{
    uint64_t bits = *counter += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

struct random random_stream(uint64_t seed, uint64_t index)
{
    uint64_t stream = split(&seed) + index;
    uint64_t counter = split(&stream);
    struct random random;
    for (size_t i = 0; i < 4; i++)
        random.state[i] = split(&counter);
    return random;
}

/* Box and Muller. */
double random_normal(struct random *random)
{
    const double radius = sqrt(-2 * log(random_uniform(random)));
    return radius * cos(2 * M_PI * random_uniform(random));
}

void random_shuffle(struct random *random, size_t *items, size_t count)
{
    for (; count > 1; count--) {
        const size_t chosen = random_below(random, count), item = items[chosen];
        items[chosen] = items[count - 1];
        items[count - 1] = item;
    }
}
