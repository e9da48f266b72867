//! Ms. Pac-Man, on a plain engine and a SIMD one.
