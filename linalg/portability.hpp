// Annotations that let one source serve the host and the device.
#pragma once

#ifdef __CUDACC__
#define TAUT_HD __host__ __device__
// Code between these two also runs on host-only types, such as a space that launches kernels. nvcc warns
// of those calls although it never emits them for the device.
#define TAUT_SHARED_BEGIN _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 20011, 20014")
#define TAUT_SHARED_END _Pragma("nv_diagnostic pop")
// The warning for a temporary's destructor has no line, so that pair cannot reach it.
#define TAUT_SHARED_TEMPORARIES _Pragma("nv_exec_check_disable")
#else
#define TAUT_HD
#define TAUT_SHARED_BEGIN
#define TAUT_SHARED_END
#define TAUT_SHARED_TEMPORARIES
#endif

/// Marks a function of a model. It is `constexpr` so that its sparsity can be traced at compile time.
#define TAUT_FN TAUT_HD constexpr

/// Keeps what it guards out of the way of the usual path.
#define TAUT_RARELY(condition) (__builtin_expect(static_cast<long>(condition), 0) != 0)

// A kernel keeps an integrator in registers only if every call on it is inlined and every loop over its
// arrays unrolled. The host compiler is left to weigh inlining against build time.
#ifdef __CUDA_ARCH__
#define TAUT_INLINE TAUT_HD __forceinline__
#define TAUT_FLATTEN TAUT_INLINE
#define TAUT_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define TAUT_INLINE TAUT_HD inline
#define TAUT_FLATTEN TAUT_HD __attribute__((flatten)) inline
#define TAUT_UNROLL
#elif defined(__SANITIZE_ADDRESS__)
// Instrumented, a flattened integrator takes minutes to compile.
#define TAUT_INLINE inline
#define TAUT_FLATTEN inline
#define TAUT_UNROLL
#else
#define TAUT_INLINE inline
#define TAUT_FLATTEN __attribute__((flatten)) inline
#define TAUT_UNROLL _Pragma("GCC unroll 32")
#endif

#ifdef __CUDA_ARCH__
#define TAUT_ALWAYS_INLINE TAUT_INLINE
#define TAUT_KERNEL_UNROLL TAUT_UNROLL
#define TAUT_NO_UNROLL _Pragma("unroll 1")
#else
#define TAUT_ALWAYS_INLINE TAUT_HD __attribute__((always_inline)) inline
#define TAUT_KERNEL_UNROLL
#define TAUT_NO_UNROLL
#endif
