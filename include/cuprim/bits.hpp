// Bit casts, words, ordered bits and shuffles.
#pragma once

#include <cuprim/bits/bit_cast.hpp>
#include <cuprim/bits/ordered_bits.hpp>
#include <cuprim/bits/shuffle.hpp>
#include <cuprim/bits/words.hpp>
