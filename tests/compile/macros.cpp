// cuprim builds after the headers that are known for their macros. Those of other systems are given
// here as the macros themselves.
#include <complex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <elf.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/sysmacros.h>
#include <termios.h>
#include <tgmath.h>
#include <unistd.h>

// NOLINTBEGIN
#define near  // <windows.h>
#define far
#define small char
#define interface struct
#define IN
#define OUT
#define slots  // Qt
#define signals public
#define emit
#define None 0L  // X11
#define Bool int
#define Status int
#define Success 0
#define Always 2
#define Complex 0
#define check(condition) assert(condition)  // Unreal, and Apple's <AssertMacros.h>
#define verify(condition) assert(condition)
#define ensure(condition) assert(condition)
#define require(condition, label) \
  if (!(condition)) goto label
#define N 1024  // half of all CUDA programs
// NOLINTEND

#include <cuprim/cuprim.hpp>
#include <cuprim/interop/c.hpp>

void look_for_errors(const cuprim::gpu& gpu) { (gpu.check)(); }
