//! Merging two accumulators gives what one would have had from all the rows.

use table_core::{Lend, Record};

use super::*;

fn check_merge<A: Accumulator>(
    row: impl Fn(&mut fastrand::Rng) -> A::In,
    agree: fn(&A::Out, &A::Out) -> bool,
) {
    for seed in 0..200 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let rows: Vec<A::In> = (0..random.usize(..10)).map(|_| row(random)).collect();
        let of = |rows: &[A::In]| {
            let mut accumulator = A::default();
            rows.iter().for_each(|row| accumulator.update(Step::Add, Lend::lend(row)).unwrap());
            accumulator
        };
        let (earlier, later) = rows.split_at(random.usize(..=rows.len()));
        let mut merged = of(earlier);
        merged.merge(&of(later)).unwrap();
        let [merged, whole] = [merged, of(&rows)].map(|accumulator| {
            let mut result = A::Out::default();
            accumulator.write(&mut result).unwrap();
            result
        });
        assert!(agree(&merged, &whole), "{merged:?} is not {whole:?} for {earlier:?}, {later:?}");
    }
}

fn small(random: &mut fastrand::Rng) -> i64 {
    random.i64(0..5)
}

#[test]
fn accumulators_of_one_value() {
    type All = (
        (Sum<i64>, Average<i64>, Distinct<Sum<i64>, bool>, Distinct<CountValues<i64>, i64>),
        (
            Running<Least, i64>,
            Tallied<Greatest, i64>,
            Outermost<Least, i64>,
            Outermost<Greatest, i64>,
        ),
        (Arrivals<Least, i64>, Arrivals<Greatest, i64>, List<i64>, Count),
    );
    let row = |random: &mut _| {
        let v = small(random);
        ((v, v, v, v), (v, v, v, v), (v, v, Record((v,)), v > 1))
    };
    check_merge::<All>(row, PartialEq::eq);
}

#[test]
fn a_shared_set() {
    type Shared = SharedDistinct<i64, (Sum<i64>, CountValues<i64>), i64, 2>;
    check_merge::<Shared>(|random| (Some(small(random)), random.i64(0..4)), PartialEq::eq);
}

#[test]
fn texts() {
    let row = |random: &mut fastrand::Rng| {
        let text = random.bool().then(|| "é".repeat(random.usize(..3)));
        (Record((text.clone(), "; ".to_owned())), Record((text, "; ".to_owned())))
    };
    check_merge::<(Concatenation, Joined)>(row, |merged, whole| {
        merged == whole && whole.0 == whole.1
    });
}

#[test]
fn statistics() {
    let weighted = |random: &mut _| Record((Some(small(random) as f64), 0.3, Some(small(random))));
    check_merge::<Percentile<f64>>(weighted, PartialEq::eq);
    let is_near = |left: &Option<f64>, right: &Option<f64>| {
        left.zip(*right).map_or(left == right, |(left, right)| (left - right).abs() < 1e-9)
    };
    check_merge::<SquaredDeviations>(|random| small(random) as f64, is_near);
}
