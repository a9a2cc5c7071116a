// Errors, spans and ranges.
#pragma once

#include <cuprim/core/config.hpp>
#include <cuprim/core/error.hpp>
#include <cuprim/core/range.hpp>
#include <cuprim/core/span.hpp>
