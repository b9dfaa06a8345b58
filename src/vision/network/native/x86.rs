//! AVX-512 and AVX2.
//!
//! Every `unsafe` here rests on one fact: only `detect` makes these types, and only on a processor
//! that has their instructions.

use std::arch::x86_64::*;

use super::simd::{Block, Kernel, Simd};

#[derive(Debug, Clone, Copy)]
pub struct Avx512(());

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let found = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni");
        found.then_some(Self(()))
    }

    pub fn run(self, kernel: impl Kernel) {
        #[target_feature(enable = "avx512f,avx512vnni")]
        fn compiled(simd: Avx512, kernel: impl Kernel) {
            kernel.run::<_, 7>(simd);
        }
        unsafe { compiled(self, kernel) }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        let found = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
        found.then_some(Self(()))
    }

    pub fn run(self, kernel: impl Kernel) {
        #[target_feature(enable = "avx2,fma")]
        fn compiled(simd: Avx2, kernel: impl Kernel) {
            kernel.run::<_, 6>(simd);
        }
        unsafe { compiled(self, kernel) }
    }
}

/// Implements [`Simd`] on a block's `$count` registers, from what each method does to one.
macro_rules! simd {
    ($cpu:ty, [$register:ty; $count:literal], $splat:ident, |$vector:ident| $largest:expr, $($method:ident($($operand:ident),+) => $body:expr;)+) => {
        impl Simd for $cpu {
            type Vector = [$register; $count];

            #[inline(always)]
            fn load(self, block: &Block) -> Self::Vector {
                unsafe { std::mem::transmute(*block) }
            }

            #[inline(always)]
            fn store(self, vector: Self::Vector) -> Block {
                unsafe { std::mem::transmute(vector) }
            }

            #[inline(always)]
            fn splat(self, value: f32) -> Self::Vector {
                [unsafe { $splat(value) }; $count]
            }

            #[inline(always)]
            fn largest(self, $vector: Self::Vector) -> f32 {
                unsafe { $largest }
            }

            $(#[inline(always)]
            fn $method(self, $($operand: Self::Vector),+) -> Self::Vector {
                let mut result = self.splat(0.0);
                for (register, result) in result.iter_mut().enumerate() {
                    $(let $operand = $operand[register];)+
                    *result = unsafe { $body };
                }
                result
            })+
        }
    };
}

simd! {
    Avx512, [__m512; 1], _mm512_set1_ps,
    |vector| _mm512_reduce_max_ps(vector[0]),
    mul_add(a, b, c) => _mm512_fmadd_ps(a, b, c);
    max(a, b) => _mm512_max_ps(a, b);
    min(a, b) => _mm512_min_ps(a, b);
    bytes(a, b, c, d) => _mm512_castsi512_ps(_mm512_or_si512(
        _mm512_or_si512(_mm512_cvtps_epi32(a), _mm512_slli_epi32::<8>(_mm512_cvtps_epi32(b))),
        _mm512_or_si512(
            _mm512_slli_epi32::<16>(_mm512_cvtps_epi32(c)),
            _mm512_slli_epi32::<24>(_mm512_cvtps_epi32(d)),
        ),
    ));
    bytes_mul_add(unsigned, signed, partial) => _mm512_castsi512_ps(_mm512_dpbusd_epi32(
        _mm512_castps_si512(partial),
        _mm512_castps_si512(unsigned),
        _mm512_castps_si512(signed),
    ));
    add_partial(partial, sum) => _mm512_castsi512_ps(_mm512_add_epi32(
        _mm512_castps_si512(partial),
        _mm512_castps_si512(sum),
    ));
    integers_to_floats(integers) => _mm512_cvtepi32_ps(_mm512_castps_si512(integers));
}

simd! {
    Avx2, [__m256; 2], _mm256_set1_ps,
    |vector| {
        let eight = _mm256_max_ps(vector[0], vector[1]);
        let four = _mm_max_ps(_mm256_castps256_ps128(eight), _mm256_extractf128_ps::<1>(eight));
        let two = _mm_max_ps(four, _mm_movehl_ps(four, four));
        _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)))
    },
    mul_add(a, b, c) => _mm256_fmadd_ps(a, b, c);
    max(a, b) => _mm256_max_ps(a, b);
    min(a, b) => _mm256_min_ps(a, b);
    bytes(a, b, c, d) => _mm256_castsi256_ps(_mm256_or_si256(
        _mm256_or_si256(_mm256_cvtps_epi32(a), _mm256_slli_epi32::<8>(_mm256_cvtps_epi32(b))),
        _mm256_or_si256(
            _mm256_slli_epi32::<16>(_mm256_cvtps_epi32(c)),
            _mm256_slli_epi32::<24>(_mm256_cvtps_epi32(d)),
        ),
    ));
    bytes_mul_add(unsigned, signed, partial) => _mm256_castsi256_ps(_mm256_add_epi16(
        _mm256_castps_si256(partial),
        _mm256_maddubs_epi16(_mm256_castps_si256(unsigned), _mm256_castps_si256(signed)),
    ));
    add_partial(partial, sum) => _mm256_castsi256_ps(_mm256_add_epi32(
        _mm256_madd_epi16(_mm256_castps_si256(partial), _mm256_set1_epi16(1)),
        _mm256_castps_si256(sum),
    ));
    integers_to_floats(integers) => _mm256_cvtepi32_ps(_mm256_castps_si256(integers));
}
