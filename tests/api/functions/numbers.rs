//! Arithmetic against a big-number reference, and the functions of numbers on any input.

use fastrand::Rng;
use num_bigint::{BigInt, Sign};
use typed_table::prelude::*;
use typed_table::{Schema, TypeKind};

use crate::support::{for_seeds, printed, rows, run};

/// `digits / 10^scale`.
#[derive(Debug, Clone)]
struct Exact {
    digits: BigInt,
    scale: i32,
}

#[derive(Clone, Copy)]
enum Rounding {
    HalfUp,
    TowardsZero,
}

fn ten_to(exponent: i32) -> BigInt {
    BigInt::from(10).pow(exponent.max(0).unsigned_abs())
}

impl Exact {
    /// Mostly at the edges: few digits or all, with runs of nines, zeros and fives.
    fn random(rng: &mut Rng, (precision, scale): (i32, i32)) -> Self {
        let length = [precision, rng.i32(1..=precision)][rng.usize(..2)];
        let alphabet = ["0123456789", "09", "9", "05"][rng.usize(..4)];
        let digits: String = (0..length)
            .map(|_| rng.choice(alphabet.as_bytes()).copied().unwrap() as char)
            .collect();
        Self { digits: digits.parse::<BigInt>().unwrap() * [1, -1][rng.usize(..2)], scale }
    }

    fn at(&self, scale: i32) -> BigInt {
        &self.digits * ten_to(scale - self.scale)
    }

    fn length(&self) -> i32 {
        self.digits.magnitude().to_string().len() as i32
    }

    fn rounded(&self, scale: i32, rounding: Rounding) -> Self {
        let unit = ten_to(self.scale - scale);
        let half = match (rounding, self.digits.sign()) {
            (Rounding::TowardsZero, _) => BigInt::ZERO,
            (Rounding::HalfUp, Sign::Minus) => -&unit / 2,
            (Rounding::HalfUp, _) => &unit / 2,
        };
        Self { digits: (self.at(scale) + half) / unit, scale }
    }

    /// Flink keeps 38 significant digits of a quotient.
    fn over(&self, divisor: &Self) -> Self {
        let digits = self.at(self.scale + 120) / &divisor.digits;
        let long = Self { digits, scale: self.scale + 120 - divisor.scale };
        long.rounded(long.scale - (long.length() - 38).max(0), Rounding::HalfUp)
    }

    /// As a value of this type prints, where an overflow is NULL.
    fn printed_as(&self, kind: &TypeKind) -> String {
        let TypeKind::Decimal { precision, scale } = *kind else { panic!("{kind} is no DECIMAL") };
        let fitted = self.rounded(scale.into(), Rounding::HalfUp);
        if fitted.length() > precision.into() { "null".to_owned() } else { fitted.text() }
    }

    fn text(&self) -> String {
        format!("{}e{}", self.digits, -self.scale)
    }

    /// Reads what a result prints as, with or without an exponent.
    fn read(printed: &str) -> Option<Self> {
        let (mantissa, exponent) = printed.split_once('E').unwrap_or((printed, "0"));
        let fraction = mantissa.split_once('.').map_or(0, |(_, digits)| digits.len() as i32);
        let digits = mantissa.replace('.', "").parse().ok()?;
        Some(Self { digits, scale: fraction - exponent.parse::<i32>().unwrap() })
    }
}

/// The columns are nullable, so that an overflow is NULL by Flink's rule.
#[derive(Table)]
struct Operands {
    left: Option<String>,
    right: Option<String>,
    places: i32,
}

/// In the order of the columns in `check_decimals`.
fn reference(a: &Exact, b: &Exact, places: i32) -> [Exact; 11] {
    let scale = a.scale.max(b.scale);
    [
        Exact { digits: a.at(scale) + b.at(scale), scale },
        Exact { digits: a.at(scale) - b.at(scale), scale },
        Exact { digits: &a.digits * &b.digits, scale: a.scale + b.scale },
        a.over(b),
        Exact { digits: a.at(scale) % b.at(scale), scale },
        a.rounded(1, Rounding::HalfUp),
        a.rounded(places, Rounding::HalfUp),
        a.rounded(places, Rounding::TowardsZero),
        a.clone(),
        a.clone(),
        a.rounded(0, Rounding::TowardsZero),
    ]
}

fn check_against_reference(
    types: [(i32, i32); 2],
    evaluate: impl Fn(Vec<Operands>) -> (Schema, Vec<String>),
) {
    for_seeds(|rng| {
        let cases: Vec<_> = (0..20)
            .map(|_| (Exact::random(rng, types[0]), Exact::random(rng, types[1]), rng.i32(-45..45)))
            .filter(|(_, divisor, _)| divisor.digits != BigInt::ZERO)
            .collect();
        let operands = cases.iter().map(|(a, b, places)| Operands {
            left: Some(a.text()),
            right: Some(b.text()),
            places: *places,
        });
        let (schema, lines) = evaluate(operands.collect());
        assert_eq!(lines.len(), cases.len());
        for ((a, b, places), line) in cases.iter().zip(lines) {
            let results = line[3..line.len() - 1].split(", ").map(Exact::read);
            let results: Vec<_> = results.map(|x| x.map_or("null".into(), |x| x.text())).collect();
            let expected = reference(a, b, *places).into_iter().zip(schema.columns());
            let expected: Vec<_> =
                expected.map(|(x, column)| x.printed_as(&column.data_type().kind)).collect();
            assert_eq!(results, expected, "{a:?} {b:?} {places}");
        }
    });
}

macro_rules! check_decimals {
    ($types:expr, $sql:literal) => {
        check_against_reference($types, |operands| {
            let query = sql!($sql, operands: Operands = operands, SET "table.exec.overflow" = "flink");
            (query.schema(), printed(query))
        })
    };
}

#[test]
fn short_decimals_equal_the_reference() {
    check_decimals!(
        [(12, 4), (7, 2)],
        "SELECT a + b, a - b, a * b, a / b, a % b, ROUND(a, 1), ROUND(a, places), TRUNCATE(a, places),
           CAST(a AS DECIMAL(6, 1)), CAST(a AS DECIMAL(38, 32)), TRUNCATE(a)
         FROM (SELECT CAST(`left` AS DECIMAL(12, 4)) a, CAST(`right` AS DECIMAL(7, 2)) b, places
               FROM operands)"
    );
}

#[test]
fn decimals_of_38_digits_equal_the_reference() {
    check_decimals!(
        [(38, 18), (38, 18)],
        "SELECT a + b, a - b, a * b, a / b, a % b, ROUND(a, 1), ROUND(a, places), TRUNCATE(a, places),
           CAST(a AS DECIMAL(19, 0)), CAST(a AS DECIMAL(38, 30)), TRUNCATE(a)
         FROM (SELECT CAST(`left` AS DECIMAL(38, 18)) a, CAST(`right` AS DECIMAL(38, 18)) b, places
               FROM operands)"
    );
}

#[test]
fn decimals_of_opposite_scales_equal_the_reference() {
    check_decimals!(
        [(38, 0), (38, 38)],
        "SELECT a + b, a - b, a * b, a / b, a % b, ROUND(a, 1), ROUND(a, places), TRUNCATE(a, places),
           CAST(a AS DECIMAL(10, 0)), CAST(a AS DECIMAL(38, 38)), TRUNCATE(a)
         FROM (SELECT CAST(`left` AS DECIMAL(38, 0)) a, CAST(`right` AS DECIMAL(38, 38)) b, places
               FROM operands)"
    );
    check_decimals!(
        [(38, 38), (38, 1)],
        "SELECT a + b, a - b, a * b, a / b, a % b, ROUND(a, 1), ROUND(a, places), TRUNCATE(a, places),
           CAST(a AS DECIMAL(1, 0)), CAST(a AS DECIMAL(37, 37)), TRUNCATE(a)
         FROM (SELECT CAST(`left` AS DECIMAL(38, 38)) a, CAST(`right` AS DECIMAL(38, 1)) b, places
               FROM operands)"
    );
}

#[derive(Table, Clone, Copy)]
struct Numbers {
    x: f64,
    n: i64,
    places: i32,
}

#[test]
fn a_float_rounds_as_its_printed_digits_do() {
    for_seeds(|rng| {
        let mut draw = || {
            let scale = rng.i32(0..8);
            (Exact::random(rng, (14, scale)), rng.i32(-3..9))
        };
        let cases: Vec<_> = (0..50).map(|_| draw()).collect();
        let float = |exact: &Exact| exact.text().parse::<f64>().unwrap();
        let numbers: Vec<_> = cases
            .iter()
            .map(|(x, places)| Numbers { x: float(x), n: 0, places: *places })
            .collect();
        let results = rows(sql!(
            "SELECT ROUND(x, places) AS rounded, TRUNCATE(x, places) AS cut FROM numbers",
            numbers: Numbers = numbers,
        ));
        for ((x, places), result) in cases.iter().zip(results) {
            assert_eq!(result.rounded, float(&x.rounded(*places, Rounding::HalfUp)), "{x:?}");
            assert_eq!(result.cut, float(&x.rounded(*places, Rounding::TowardsZero)), "{x:?}");
        }
    });
}

#[test]
fn no_number_causes_a_panic() {
    for_seeds(|rng| {
        for _ in 0..20 {
            let floats = [f64::from_bits(rng.u64(..)), f64::MAX, 5e-324, f64::NAN, f64::INFINITY];
            let input = Numbers {
                x: floats[rng.usize(..5) * rng.usize(..2)],
                n: rng.choice([i64::MIN, i64::MAX, 0, -1, 1 << 31]).unwrap() >> rng.u32(..2),
                places: [i32::MIN, i32::MAX, rng.i32(-420..420), rng.i32(-20..20)][rng.usize(..4)],
            };
            macro_rules! with_overflow {
                ($overflow:literal) => {
                    run(sql!(
                        "SELECT ABS(n), SIGN(n), MOD(n, -1), ROUND(n, places), TRUNCATE(n, places),
                           ROUND(CAST(n AS TINYINT), places), CEIL(CAST(n AS DECIMAL(38, 19))), SIGN(x),
                           POWER(x, n), LOG(x, n), COT(x), RAND(places), ROUND(x, places),
                           TRUNCATE(x, places), CAST(x AS DECIMAL(38, 10)) IS NULL
                         FROM (SELECT CASE WHEN x <> 1 THEN x END AS x, n, places FROM numbers)",
                        numbers: Numbers = [input],
                        SET "table.exec.overflow" = $overflow,
                    ))
                };
            }
            let (lines, outcome) = with_overflow!("flink");
            match with_overflow!("error") {
                (checked, Ok(_)) => assert_eq!(checked, lines),
                (_, Err(error)) => {
                    assert!(outcome.is_err() || error.reason().contains("overflows"))
                }
            }
            assert_eq!(outcome.is_ok(), input.x.is_finite(), "{outcome:?}");
            assert_eq!(lines.len(), usize::from(outcome.is_ok()));
        }
    });
}

#[test]
fn random_numbers_keep_within_their_bounds_and_vary() {
    let numbers = vec![Numbers { x: 0.0, n: 0, places: 3 }; 200];
    let draws = rows(sql!(
        "SELECT RAND() AS fraction, RAND_INTEGER(places) AS pick FROM numbers",
        numbers: Numbers = numbers,
    ));
    assert!(draws.iter().all(|draw| (0.0..1.0).contains(&draw.fraction)));
    assert!(draws.iter().any(|draw| draw.fraction != draws[0].fraction));
    let picks: std::collections::BTreeSet<i32> = draws.iter().map(|draw| draw.pick).collect();
    assert_eq!(Vec::from_iter(picks), [0, 1, 2]);
}

#[test]
fn a_decimal_that_flink_misprints_has_its_value() {
    let query = sql!(
        "SELECT SIGN(CAST(0.5 AS DECIMAL(3, 3))), ROUND(1.255, places), TRUNCATE(1e300)
         FROM (VALUES (1)) AS t (places)"
    );
    assert_eq!(printed(query), ["+I[1.000, 1.300, 1.0E300]"]);
}
