// NVIDIA's math library, which leans on approximate instructions and on every rounding mode.

#define KERNEL(name, type, result)                                             \
    extern "C" __global__ void name(const type *x, const type *y, type *out) { \
        unsigned i = blockIdx.x * blockDim.x + threadIdx.x;                    \
        out[i] = result;                                                       \
    }
#define UNARY(name) KERNEL(name##_f32, float, name##f(x[i])) KERNEL(name##_f64, double, name(x[i]))
#define BINARY(name) \
    KERNEL(name##_f32, float, name##f(x[i], y[i])) KERNEL(name##_f64, double, name(x[i], y[i]))

UNARY(acos) UNARY(asin) UNARY(atan) UNARY(cbrt) UNARY(cos) UNARY(cosh) UNARY(exp) UNARY(exp2)
UNARY(expm1) UNARY(log) UNARY(log10) UNARY(log1p) UNARY(log2) UNARY(round) UNARY(sin) UNARY(sinh)
UNARY(sqrt) UNARY(tan) UNARY(tanh)
BINARY(atan2) BINARY(fmod) BINARY(hypot) BINARY(pow)
