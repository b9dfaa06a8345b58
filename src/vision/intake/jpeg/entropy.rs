//! JPEG's Huffman coding (ITU-T T.81, annex F), with a quick way past unwanted coefficients.

use std::{io::BufRead, sync::Arc};

use libjpeg_turbo_rs::common::huffman_table::HuffmanTable;

/// A leap is looked up by this many bits. More would not stay in the first-level cache.
const LEAP_BITS: u32 = 12;

/// A scan's bits, without the stuffing and the restart markers between them.
pub struct Stream {
    bytes: Vec<u8>,
    /// The bits at which each restart interval begins, and at which the last one ends.
    pub bounds: Vec<usize>,
}

impl Stream {
    /// Takes at most `intervals` restart intervals from the start of `coded`.
    pub fn new(coded: &[u8], intervals: usize) -> Self {
        let (mut bytes, mut bounds) = (Vec::with_capacity(coded.len() + 8), vec![0]);
        let mut rest = coded;
        while rest.read_until(0xff, &mut bytes).is_ok_and(|read| read > 0)
            && bytes.pop_if(|byte| *byte == 0xff).is_some()
        {
            match rest.first() {
                Some(0) => bytes.push(0xff),
                Some(0xd0..=0xd7) if bounds.len() < intervals => bounds.push(bytes.len() * 8),
                Some(0xff) => continue,
                _ => break,
            }
            rest = &rest[1..];
        }
        bounds.push(bytes.len() * 8);
        bytes.extend([0; 8]);
        Self { bytes, bounds }
    }

    #[inline(always)]
    pub fn at(&self, position: usize) -> Bits<'_> {
        let mut bits = Bits {
            bytes: &self.bytes,
            next: position / 8,
            window: 0,
            count: 0,
        };
        bits.refill();
        bits.skip(position as u32 % 8);
        bits
    }
}

/// Reads zeros past the end; the caller checks [`Bits::position`].
pub struct Bits<'a> {
    bytes: &'a [u8],
    next: usize,
    /// The `count` bits that precede byte `next`, from the top.
    window: u64,
    count: u32,
}

impl Bits<'_> {
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.next * 8 - self.count as usize
    }

    /// Leaves at least 56 bits in the window.
    #[inline(always)]
    fn refill(&mut self) {
        let word = self.bytes.get(self.next..).and_then(<[u8]>::first_chunk);
        self.window |= word.map_or(0, |&word| u64::from_be_bytes(word)) >> self.count;
        self.next += (63 - self.count as usize) / 8;
        self.count |= 56;
    }

    #[inline(always)]
    fn skip(&mut self, count: u32) {
        self.window <<= count;
        self.count -= count;
    }

    /// The next symbol, and the signed value whose length is in its low four bits.
    #[inline(always)]
    fn coefficient(&mut self, table: &HuffmanTable) -> Option<(u8, i16)> {
        let (symbol, length) = table.lookup((self.window >> 48) as u16).ok()?;
        let (length, size) = (u32::from(length), u32::from(symbol & 15));
        let after = self.window << length;
        let magnitude = (after >> 1 >> (63 - size)) as i32;
        let negative = !((after as i64 >> 63) as i32);
        self.skip(length + size);
        Some((symbol, (magnitude + (negative & (1 - (1 << size)))) as i16))
    }
}

/// Whether an AC symbol says that the rest of its block is zero.
fn ends_block(symbol: u8) -> bool {
    symbol & 15 == 0 && symbol != 0xf0
}

/// All the whole AC codes in `LEAP_BITS` bits, taken at once.
#[derive(Clone, Copy)]
struct Leap {
    bits: u8,
    /// How many coefficients they pass, plus `Leap::END` if they end the block.
    advance: u8,
}

impl Leap {
    const END: u8 = 128;
    /// Too far for any block, so never taken.
    const NONE: Self = Self {
        bits: 0,
        advance: 64,
    };

    fn over(prefix: u32, table: &HuffmanTable) -> Self {
        let (mut bits, mut advance) = (0, 0);
        while bits < LEAP_BITS as u8
            && advance < 48
            && let Ok((symbol, length)) = table.lookup((prefix << (16 - LEAP_BITS) << bits) as u16)
            && bits + length <= LEAP_BITS as u8
        {
            bits += length + (symbol & 15);
            advance += if ends_block(symbol) {
                Self::END
            } else {
                (symbol >> 4) + 1
            };
        }
        if bits == 0 {
            Self::NONE
        } else {
            Self { bits, advance }
        }
    }
}

/// The codes of one component.
#[derive(Clone)]
pub struct Codes {
    dc: Arc<HuffmanTable>,
    ac: Arc<HuffmanTable>,
    leaps: Arc<[Leap; 1 << LEAP_BITS]>,
}

impl Codes {
    /// Shares the `previous` component's leaps if it can, which spares the cache.
    pub fn new(dc: Arc<HuffmanTable>, ac: Arc<HuffmanTable>, previous: Option<&Self>) -> Self {
        let leaps = match previous {
            Some(previous) if Arc::ptr_eq(&previous.ac, &ac) => previous.leaps.clone(),
            _ => Arc::new(std::array::from_fn(|prefix| Leap::over(prefix as u32, &ac))),
        };
        Self { dc, ac, leaps }
    }

    /// Reads a block into zeroed `coefficients`, in zigzag order. Those after `last` may be left out.
    #[inline(always)]
    pub fn read(
        &self,
        bits: &mut Bits,
        level: &mut i16,
        last: usize,
        coefficients: &mut [i16; 64],
    ) -> Option<()> {
        bits.refill();
        *level = level.wrapping_add(bits.coefficient(&self.dc)?.1);
        coefficients[0] = *level;
        let mut next = 1;
        while next < 64 {
            bits.refill();
            if next > last {
                let leap = self.leaps[(bits.window >> (64 - LEAP_BITS)) as usize];
                // A full block has no end code, so a leap that reaches its end may overshoot it.
                if next + usize::from(leap.advance % Leap::END) < 64 {
                    bits.skip(leap.bits.into());
                    next += usize::from(leap.advance);
                    continue;
                }
            }
            let (symbol, value) = bits.coefficient(&self.ac)?;
            if ends_block(symbol) {
                break;
            }
            next += usize::from(symbol >> 4);
            coefficients[next.min(63)] = value;
            next += 1;
        }
        Some(())
    }
}
