//! Random numbers. With a seed, they are those of `java.util.Random`.

use super::Fault;

#[inline]
pub fn fraction() -> f64 {
    fastrand::f64()
}

#[inline]
pub fn integer(bound: i32) -> Result<i32, Fault> {
    Ok(fastrand::i32(0..positive(bound)?))
}

/// The numbers of a constant seed, which go on from row to row.
#[derive(Default)]
pub struct Sequence(Option<Generator>);

#[inline]
pub fn next_fraction(sequence: &mut Sequence, seed: i32) -> f64 {
    sequence.0.get_or_insert(Generator::new(seed)).fraction()
}

#[inline]
pub fn next_integer(sequence: &mut Sequence, seed: i32, bound: i32) -> Result<i32, Fault> {
    Ok(sequence.0.get_or_insert(Generator::new(seed)).below(positive(bound)?))
}

/// A seed that comes from the row starts anew for each.
#[inline]
pub fn first_fraction(seed: i32) -> f64 {
    Generator::new(seed).fraction()
}

#[inline]
pub fn first_integer(seed: i32, bound: i32) -> Result<i32, Fault> {
    next_integer(&mut Sequence::default(), seed, bound)
}

fn positive(bound: i32) -> Result<i32, Fault> {
    if bound > 0 {
        Ok(bound)
    } else {
        Err(Fault::new(format!("the bound {bound} is not positive")))
    }
}

/// The linear congruential generator that Java's specification fixes, with 48 bits of state.
struct Generator(u64);

impl Generator {
    const MULTIPLIER: u64 = 0x5_DEEC_E66D;

    fn new(seed: i32) -> Self {
        Self(i64::from(seed).cast_unsigned() ^ Self::MULTIPLIER)
    }

    fn bits(&mut self, count: u32) -> u64 {
        self.0 = self.0.wrapping_mul(Self::MULTIPLIER).wrapping_add(11) % (1 << 48);
        self.0 >> (48 - count)
    }

    fn fraction(&mut self) -> f64 {
        ((self.bits(26) << 27) + self.bits(27)) as f64 / (1_u64 << 53) as f64
    }

    fn below(&mut self, bound: i32) -> i32 {
        let bound = u64::from(bound.unsigned_abs());
        if bound.is_power_of_two() {
            return ((bound * self.bits(31)) >> 31) as i32;
        }
        // A draw from the last, incomplete run of `bound` numbers would favour the small ones.
        let fair = (1 << 31) / bound * bound;
        loop {
            let draw = self.bits(31);
            if draw < fair {
                return (draw % bound) as i32;
            }
        }
    }
}
