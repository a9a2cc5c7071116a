// Executors, streams, events, buffers and launches.
#pragma once

#include <cuprim/runtime/buffer.hpp>
#include <cuprim/runtime/copy.hpp>
#include <cuprim/runtime/cpu.hpp>
#include <cuprim/runtime/event.hpp>
#include <cuprim/runtime/gpu.hpp>
#include <cuprim/runtime/launch.hpp>
#include <cuprim/runtime/resource.hpp>
#include <cuprim/runtime/staged.hpp>
#include <cuprim/runtime/stream.hpp>
