/* Systematic resampling in integers. The host includes this too. A particle's mass is its weight as a whole
 * number, and it fills the slots from those before its mass up to those before the next one's. */
#ifndef SHOAL_COMB_H
#define SHOAL_COMB_H

#ifdef __OPENCL_VERSION__
#define SHOAL_HIGH_PRODUCT mul_hi
#else
__extension__ typedef unsigned __int128 shoal_double_word;
#define SHOAL_HIGH_PRODUCT(a, b) ((unsigned long)((shoal_double_word)(a) * (b) >> 64))
#endif

/* Masses are shifted so that their total lies from 2^61 up to 2^62. */
typedef struct {
    unsigned long slots, shift, total;
    unsigned long offset; /* random, and below the total */
    unsigned long ratio;  /* floor(2^64 slots / total) */
} shoal_comb;

/* floor((mass slots + offset) / total), exactly. The first guess is short by 2 at most. */
static inline unsigned long shoal_comb_slots_before(shoal_comb comb, unsigned long mass)
{
    const unsigned long shifted = mass << comb.shift, guess = SHOAL_HIGH_PRODUCT(shifted, comb.ratio);
    const unsigned long remainder = shifted * comb.slots - guess * comb.total + comb.offset;
    return guess + (remainder >= comb.total) + (remainder >= 2 * comb.total);
}

/* No work-group fills more slots than this, however heavy its tile. */
enum { SHOAL_SLOTS_A_GROUP = 8192 };

#endif
