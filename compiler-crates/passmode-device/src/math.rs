//! The methods of floats that `std` has and `core` lacks.

/// Calls a function of the C math library. On a GPU, rustc's runtime library defines it.
macro_rules! c_function {
    ($name:ident, $ty:ty, $first:expr $(, $rest:ident)*) => {{
        // SAFETY: This is the function's signature in C, and it accepts every argument.
        unsafe extern "C" {
            safe fn $name(first: $ty $(, $rest: $ty)*) -> $ty;
        }
        $name($first $(, $rest)*)
    }};
}

/// Uses rustc's intrinsic, if there is one that gives an instruction and the compiler offers it.
macro_rules! call {
    ($c:ident | $intrinsic:ident, $ty:ty, $first:expr $(, $rest:ident)*) => {{
        #[cfg(any(passmode, target_arch = "nvptx64"))]
        return core::intrinsics::$intrinsic($first $(, $rest)*);
        #[cfg(not(any(passmode, target_arch = "nvptx64")))]
        c_function!($c, $ty, $first $(, $rest)*)
    }};
    ($($function:tt)*) => {
        c_function!($($function)*)
    };
}

/// The methods for which the hardware has an estimate.
macro_rules! estimates {
    (f32) => {
        #[cfg(target_arch = "nvptx64")]
        #[inline(always)]
        fn rsqrt(self) -> f32 {
            // SAFETY: This is the signature of LLVM's intrinsic.
            unsafe extern "unadjusted" {
                #[link_name = "llvm.nvvm.rsqrt.approx.f"]
                safe fn rsqrt(x: f32) -> f32;
            }
            rsqrt(self)
        }
    };
    (f64) => {};
}

macro_rules! float_trait {
    ($($name:ident($($arg:ident),*) = $($single:ident)|+, $($double:ident)|+;)*) => {
        /// Math for `f32` and `f64`, under the names that `std` uses.
        pub trait Float: Copy {
            $(
                #[doc = concat!("As `std`'s `", stringify!($name), "`.")]
                fn $name(self $(, $arg: Self)*) -> Self;
            )*

            /// As `std`'s `powi`.
            fn powi(self, exponent: i32) -> Self;

            /// One over the square root, within 2 units of the last place. For `f32` on NVPTX
            /// it is the hardware's estimate, in every float mode.
            #[inline(always)]
            fn rsqrt(self) -> Self {
                self.sqrt().powi(-1)
            }

            /// The sine and the cosine.
            #[inline(always)]
            fn sin_cos(self) -> (Self, Self) {
                (self.sin(), self.cos())
            }

            /// The sine and the cosine of `self` times π. For `f32` and `f64` that product is not
            /// rounded first, so the results are exact at multiples of 0.5.
            fn sin_cos_pi(self) -> (Self, Self) {
                // The trait has neither constants nor operators.
                let zero = self.powi(0).ln();
                let half_pi = zero.acos();
                self.mul_add(half_pi, self.mul_add(half_pi, zero)).sin_cos()
            }
        }

        float_trait!(@impl f32, sincospif, $($name($($arg),*) = $($single)|+;)*);
        float_trait!(@impl f64, sincospi, $($name($($arg),*) = $($double)|+;)*);
    };
    (@impl $ty:ident, $sin_cos_pi:ident, $($name:ident($($arg:ident),*) = $($function:ident)|+;)*) => {
        // passmode knows it by its name, and calls libdevice instead if it can.
        #[cfg_attr(passmode, inline(never))]
        #[cfg_attr(not(passmode), inline)]
        fn $sin_cos_pi(x: $ty) -> ($ty, $ty) {
            // Every step up to the product with π is exact.
            let within_turn = x.abs() - 2.0 * Float::trunc(0.5 * x.abs());
            let quarters = Float::round_ties_even(2.0 * within_turn);
            let (sin, cos) = Float::sin_cos((within_turn - 0.5 * quarters) * core::$ty::consts::PI);
            // Unlike a negation, the difference gives a positive zero.
            let (sin, cos) = match quarters as u32 % 4 {
                0 => (sin, cos),
                1 => (cos, 0.0 - sin),
                2 => (0.0 - sin, -cos),
                _ => (-cos, sin),
            };
            (if x.is_sign_negative() { -sin } else { sin }, cos)
        }

        impl Float for $ty {
            estimates!($ty);

            #[inline(always)]
            fn sin_cos_pi(self) -> (Self, Self) {
                $sin_cos_pi(self)
            }

            $(
                #[inline(always)]
                fn $name(self $(, $arg: Self)*) -> Self {
                    call!($($function)|+, $ty, self $(, $arg)*)
                }
            )*

            #[inline]
            fn powi(mut self, exponent: i32) -> Self {
                let (mut power, mut bits) = (1.0, exponent.unsigned_abs());
                while bits != 0 {
                    if bits & 1 == 1 {
                        power *= self;
                    }
                    self *= self;
                    bits >>= 1;
                }
                if exponent < 0 { 1.0 / power } else { power }
            }
        }
    };
}

float_trait! {
    sqrt() = sqrtf | sqrtf32, sqrt | sqrtf64;
    mul_add(factor, addend) = fmaf | fmaf32, fma | fmaf64;
    floor() = floorf | floorf32, floor | floorf64;
    ceil() = ceilf | ceilf32, ceil | ceilf64;
    trunc() = truncf | truncf32, trunc | truncf64;
    round() = roundf | roundf32, round | roundf64;
    round_ties_even() = rintf | round_ties_even_f32, rint | round_ties_even_f64;
    cbrt() = cbrtf, cbrt;
    hypot(other) = hypotf, hypot;
    powf(exponent) = powf, pow;
    exp() = expf, exp;
    exp2() = exp2f, exp2;
    exp_m1() = expm1f, expm1;
    ln() = logf, log;
    ln_1p() = log1pf, log1p;
    log2() = log2f, log2;
    log10() = log10f, log10;
    sin() = sinf, sin;
    cos() = cosf, cos;
    tan() = tanf, tan;
    asin() = asinf, asin;
    acos() = acosf, acos;
    atan() = atanf, atan;
    atan2(other) = atan2f, atan2;
    sinh() = sinhf, sinh;
    cosh() = coshf, cosh;
    tanh() = tanhf, tanh;
    asinh() = asinhf, asinh;
    acosh() = acoshf, acosh;
    erf() = erff, erf;
}
