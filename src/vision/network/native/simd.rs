//! Sixteen lanes of arithmetic, on the widest instructions that the processor has.

use std::array;

pub const LANES: usize = 16;

/// Sixteen channels of one pixel, or sixteen words of four bytes.
#[derive(Debug, Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Block(pub [f32; LANES]);

impl Block {
    /// `values` must fill whole blocks.
    pub fn all(values: &[f32]) -> Vec<Self> {
        values.as_chunks().0.iter().copied().map(Self).collect()
    }
}

// SAFETY: a block is 64 bytes of floats, without padding.
unsafe impl bytemuck::Zeroable for Block {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for Block {}

/// A value of such a type proves that the processor has its instructions.
pub trait Simd: Copy {
    type Vector: Copy;

    fn load(self, block: &Block) -> Self::Vector;
    fn store(self, vector: Self::Vector) -> Block;
    fn splat(self, value: f32) -> Self::Vector;
    /// `a * b + c`
    fn mul_add(self, a: Self::Vector, b: Self::Vector, c: Self::Vector) -> Self::Vector;
    fn max(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn min(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn largest(self, vector: Self::Vector) -> f32;
    /// Rounds values from 0 to 127 to the four bytes of each lane, lowest first.
    fn bytes(
        self,
        a: Self::Vector,
        b: Self::Vector,
        c: Self::Vector,
        d: Self::Vector,
    ) -> Self::Vector;
    /// Adds each lane's four products of bytes to a partial sum, which may keep each pair's in 16 bits.
    fn bytes_mul_add(
        self,
        unsigned: Self::Vector,
        signed: Self::Vector,
        partial: Self::Vector,
    ) -> Self::Vector;
    /// Adds a partial sum to the 32-bit integer `sum`.
    fn add_partial(self, partial: Self::Vector, sum: Self::Vector) -> Self::Vector;
    fn integers_to_floats(self, integers: Self::Vector) -> Self::Vector;

    #[inline(always)]
    fn mul(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        self.mul_add(a, b, self.splat(0.0))
    }

    /// Scales what is below zero by `slope`.
    #[inline(always)]
    fn activate(self, x: Self::Vector, slope: Self::Vector) -> Self::Vector {
        let zero = self.splat(0.0);
        self.mul_add(self.min(x, zero), slope, self.max(x, zero))
    }
}

/// A loop to be compiled once for each instruction set. Its `run` must be `#[inline(always)]`.
pub trait Kernel {
    /// The registers hold the sums of `PIXELS` pixels by [`Cpu::blocks_per_pass`] blocks.
    fn run<S: Simd, const PIXELS: usize>(self, simd: S);
}

#[derive(Debug, Clone, Copy)]
pub enum Cpu {
    #[cfg(target_arch = "x86_64")]
    Avx512(super::x86::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(super::x86::Avx2),
    Portable,
}

impl Cpu {
    /// The instruction sets that this processor has, best first.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            #[cfg(target_arch = "x86_64")]
            super::x86::Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            super::x86::Avx2::detect().map(Self::Avx2),
            Some(Self::Portable),
        ]
        .into_iter()
        .flatten()
    }

    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::Portable)
    }

    /// Whether products of bytes go faster than those of floats.
    pub fn prefers_integers(self) -> bool {
        !matches!(self, Self::Portable)
    }

    pub fn blocks_per_pass(self) -> usize {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => 2,
            _ => 1,
        }
    }

    pub fn run(self, kernel: impl Kernel) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => simd.run(kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => simd.run(kernel),
            Self::Portable => kernel.run::<_, { Portable::PIXELS }>(Portable),
        }
    }
}

/// Plain loops, which the compiler turns into NEON or SSE2.
#[derive(Clone, Copy)]
pub struct Portable;

impl Portable {
    const PIXELS: usize = if cfg!(target_arch = "aarch64") { 6 } else { 2 };
}

#[inline(always)]
fn lanes(lane: impl FnMut(usize) -> f32) -> Block {
    Block(array::from_fn(lane))
}

impl Simd for Portable {
    type Vector = Block;

    #[inline(always)]
    fn load(self, block: &Block) -> Block {
        *block
    }

    #[inline(always)]
    fn store(self, vector: Block) -> Block {
        vector
    }

    #[inline(always)]
    fn splat(self, value: f32) -> Block {
        Block([value; LANES])
    }

    #[inline(always)]
    fn mul_add(self, a: Block, b: Block, c: Block) -> Block {
        // Without a fused instruction, `f32::mul_add` is a call into the C library.
        if cfg!(target_arch = "aarch64") {
            lanes(|i| a.0[i].mul_add(b.0[i], c.0[i]))
        } else {
            lanes(|i| a.0[i] * b.0[i] + c.0[i])
        }
    }

    #[inline(always)]
    fn max(self, a: Block, b: Block) -> Block {
        lanes(|i| if a.0[i] > b.0[i] { a.0[i] } else { b.0[i] })
    }

    #[inline(always)]
    fn min(self, a: Block, b: Block) -> Block {
        lanes(|i| if a.0[i] < b.0[i] { a.0[i] } else { b.0[i] })
    }

    #[inline(always)]
    fn largest(self, vector: Block) -> f32 {
        vector.0.into_iter().fold(f32::MIN, f32::max)
    }

    #[inline(always)]
    fn bytes(self, a: Block, b: Block, c: Block, d: Block) -> Block {
        lanes(|i| bytemuck::cast([a, b, c, d].map(|block| (block.0[i] + 0.5) as u8)))
    }

    #[inline(always)]
    fn bytes_mul_add(self, unsigned: Block, signed: Block, partial: Block) -> Block {
        let product = |(a, b): (u8, u8)| i32::from(a) * i32::from(b as i8);
        let pairs = |i: usize| {
            unsigned.0[i]
                .to_ne_bytes()
                .into_iter()
                .zip(signed.0[i].to_ne_bytes())
        };
        self.add_partial(
            lanes(|i| bytemuck::cast(pairs(i).map(product).sum::<i32>())),
            partial,
        )
    }

    #[inline(always)]
    fn add_partial(self, partial: Block, sum: Block) -> Block {
        lanes(|i| f32::from_bits(partial.0[i].to_bits().wrapping_add(sum.0[i].to_bits())))
    }

    #[inline(always)]
    fn integers_to_floats(self, integers: Block) -> Block {
        lanes(|i| integers.0[i].to_bits() as i32 as f32)
    }
}
