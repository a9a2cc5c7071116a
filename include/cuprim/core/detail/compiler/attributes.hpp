// What a compiler is told about a function, in that compiler's words.
//
// This folder holds everything that differs between compilers. GCC and Clang get their extensions.
// Any other, such as MSVC, gets standard C++, and so do they if CUPRIM_DETAIL_STANDARD_CXX is
// defined.
#pragma once

#if (defined(__GNUC__) || defined(__clang__)) && !defined(CUPRIM_DETAIL_STANDARD_CXX)
#define CUPRIM_DETAIL_GNU
#endif

// nvcc and NVRTC share a front end and their built-in functions. Clang has its own.
#if defined(__CUDACC__) && (defined(__NVCC__) || defined(__CUDACC_RTC__))
#define CUPRIM_DETAIL_NVIDIA
#endif

// To Clang's type traits, a function that exists only on the other side does not exist at all.
#if defined(__CUDACC__) && !defined(CUPRIM_DETAIL_NVIDIA)
#define CUPRIM_DETAIL_SEES_BOTH_SIDES false
#else
#define CUPRIM_DETAIL_SEES_BOTH_SIDES true
#endif

// With both -G and -rdc=true, a kernel's functions are compiled apart from it. Its launch bounds
// then do not limit their registers, and it fails to link if they take more than it allows.
#if defined(__CUDACC_DEBUG__) && defined(__CUDACC_RDC__)
#define CUPRIM_DETAIL_UNBOUNDED_CALLS true
#else
#define CUPRIM_DETAIL_UNBOUNDED_CALLS false
#endif

#if defined(__FAST_MATH__) || defined(_M_FP_FAST)
#define CUPRIM_DETAIL_FAST_MATH
#endif

#if !defined(__CUDACC_RTC__) && (defined(__cpp_exceptions) || defined(_MSC_VER))
#define CUPRIM_DETAIL_EXCEPTIONS
#endif

// Precedes a host-device template that calls a user's function, which may exist on one side only.
#ifdef CUPRIM_DETAIL_NVIDIA
#define CUPRIM_DETAIL_CALLS_USER _Pragma("nv_exec_check_disable")
#else
#define CUPRIM_DETAIL_CALLS_USER
#endif

// Host compilers warn about these pragmas, and nvcc passes them on to them.
#ifdef __CUDA_ARCH__
#define CUPRIM_DETAIL_UNROLL _Pragma("unroll")
#define CUPRIM_DETAIL_NO_UNROLL _Pragma("unroll 1")
#else
#define CUPRIM_DETAIL_UNROLL
#define CUPRIM_DETAIL_NO_UNROLL
#endif

#ifdef CUPRIM_DETAIL_GNU
#define CUPRIM_DETAIL_COLD [[gnu::cold]]
#else
#define CUPRIM_DETAIL_COLD
#endif

// For a host function that many others call. A copy in each would slow the user's build, and gain
// nothing beside the CUDA calls that it makes.
#ifdef CUPRIM_DETAIL_GNU
#define CUPRIM_DETAIL_COMPILE_ONCE [[gnu::noinline]]
#else
#define CUPRIM_DETAIL_COMPILE_ONCE
#endif

#ifdef CUPRIM_DETAIL_NVIDIA
#define CUPRIM_DETAIL_NO_INLINE __noinline__
#else
#define CUPRIM_DETAIL_NO_INLINE CUPRIM_DETAIL_COLD
#endif

// Keeps a function and its statics inside the program or shared library that compiled it. Each of
// those may have its own copy of the CUDA runtime, which knows only that library's kernels and
// errors. Types are never marked, so users' classes can hold them, and exceptions can cross. A
// Windows DLL keeps everything to itself anyway.
#if defined(CUPRIM_DETAIL_GNU) && !defined(_WIN32)
#define CUPRIM_DETAIL_LOCAL __attribute__((visibility("hidden")))
#else
#define CUPRIM_DETAIL_LOCAL
#endif

// The return type of a function template that must be instantiated if its address is taken, even
// when the address is discarded. A deduced type leaves no compiler a choice.
#ifdef CUPRIM_DETAIL_GNU
#define CUPRIM_DETAIL_CHECKED_VOID void
#else
#define CUPRIM_DETAIL_CHECKED_VOID auto
#endif

// Makes the optimiser assume that anything may read and write what `pointer` points to.
#ifdef CUPRIM_DETAIL_GNU
#define CUPRIM_DETAIL_ESCAPE(pointer) asm volatile("" : : "r"(pointer) : "memory")
#else
#define CUPRIM_DETAIL_ESCAPE(pointer) static_cast<void>(pointer)
#endif

// Makes the host's optimiser forget how the float in `variable` was made.
#if defined(CUPRIM_DETAIL_GNU) && defined(__x86_64__) && !defined(__CUDA_ARCH__)
#define CUPRIM_DETAIL_HIDE_FLOAT(variable) asm("" : "+x"(variable))
#else
#define CUPRIM_DETAIL_HIDE_FLOAT(variable) \
  variable = *static_cast<volatile decltype(variable)*>(&(variable))
#endif

#if defined(__CUDACC__) && defined(_MSVC_TRADITIONAL) && _MSVC_TRADITIONAL
#error "cuprim: MSVC needs its standard preprocessor. Give nvcc -Xcompiler=/Zc:preprocessor"
#endif
