//! Figures as people read them.

use itertools::Itertools;

/// At most three significant digits, in the largest of `units` that leaves at least one. Each is
/// 1,000 of the last.
fn scaled(mut value: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value >= 999.5 && unit + 1 < units.len() {
        (value, unit) = (value / 1000.0, unit + 1);
    }
    let decimals = usize::from(value < 9.995) + usize::from(value < 99.95);
    format!("{value:.decimals$} {}", units[unit])
}

pub fn duration(seconds: f64) -> String {
    scaled(seconds * 1e6, &["µs", "ms", "s"])
}

pub fn bytes(bytes: f64) -> String {
    scaled(bytes, &["B", "kB", "MB", "GB"])
}

/// A whole number with commas.
pub fn count(value: f64) -> String {
    let digits = format!("{value:.0}");
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_may_carry_into_the_next_unit() {
        assert_eq!(
            [0.0000123, 0.99949, 0.9996, 1234.0].map(duration),
            ["12.3 µs", "999 ms", "1.00 s", "1234 s"]
        );
        assert_eq!([99_949.0, 99_960.0].map(bytes), ["99.9 kB", "100 kB"]);
        assert_eq!([0.2, 999.6, 16_384.0, 1e6].map(count), ["0", "1,000", "16,384", "1,000,000"]);
    }
}
