//! Macros that compile a piece of code for one instruction set.

/// Compiles an expression, and all that is inlined into it, for the instruction set of `simd`.
macro_rules! vectorized {
    ($simd:expr, $work:expr) => {
        $simd.vectorize(
            #[inline(always)]
            || $work,
        )
    };
}

/// Like [`vectorized`], with a copy of the code for each metric, in which that is a constant.
macro_rules! for_each_metric {
    ($simd:expr, $actual:expr, |$metric:ident| $work:expr) => {
        for_each_metric!($simd, $actual, $metric, $work, Path Euclidean Manhattan)
    };
    ($simd:expr, $actual:expr, $metric:ident, $work:expr, $($name:ident)*) => {
        match $actual {
            $(Metric::$name => $crate::batch::macros::vectorized!($simd, {
                let $metric = Metric::$name;
                $work
            }),)*
        }
    };
}

pub(super) use {for_each_metric, vectorized};
